import type { DataPlan } from '../../define/plan.ts';
import { ByteWriter } from '../bytes.ts';
import { layoutOf, writeRecord, type FieldLayout } from '../record-codec.ts';
import { CHUNKS, header, writeChunk, writeHash } from './format.ts';

/** A record that the host gave a tick, with every field. */
export interface GivenRecord {
  readonly plan: DataPlan;
  readonly record: Readonly<Record<string, unknown>>;
}

/** Turns states and ticks into the bytes of a file, in order. */
export class ReplayWriter {
  /** The number of the last state or tick that was written. */
  tick: number | undefined;
  readonly #write: (bytes: Uint8Array<ArrayBuffer>) => void;
  readonly #keyframeSeconds: number;
  readonly #events = new Map<DataPlan, { index: number; layout: FieldLayout[] }>();
  #check = 0;
  #dt: number | undefined;
  #secondsSinceState = 0;

  constructor(write: (bytes: Uint8Array<ArrayBuffer>) => void, keyframeSeconds: number) {
    this.#write = write;
    this.#keyframeSeconds = keyframeSeconds;
    write(header());
  }

  /** What ends the file as it is now. */
  get ending(): Uint8Array<ArrayBuffer> {
    return writeChunk(CHUNKS.end, new Uint8Array(), this.#check).bytes;
  }

  /** Writes a state that does not follow from the ticks before it, or a keyframe. */
  state(tick: number, hash: string, save: Uint8Array, kind: number = CHUNKS.state): void {
    this.#chunk(kind, writeHash(new ByteWriter().count(tick), hash).bytes(save));
    [this.tick, this.#secondsSinceState] = [tick, 0];
  }

  /** @param save gives the state after this tick. */
  addTick(dt: number, given: readonly GivenRecord[], hash: string, save: () => Uint8Array): void {
    if (dt !== this.#dt) this.#chunk(CHUNKS.dt, new ByteWriter().number('f64', (this.#dt = dt)));
    const out = writeHash(new ByteWriter(), hash);
    for (const { plan, record } of given) {
      const { index, layout } = this.#event(plan);
      writeRecord(out.count(index), layout, record);
    }
    this.#chunk(CHUNKS.tick, out);
    const tick = (this.tick = (this.tick as number) + 1);
    this.#secondsSinceState += dt;
    if (this.#secondsSinceState + dt / 2 < this.#keyframeSeconds) return;
    this.state(tick, hash, save(), CHUNKS.keyframe);
  }

  #event(plan: DataPlan) {
    let event = this.#events.get(plan);
    if (event === undefined) {
      event = { index: this.#events.size, layout: layoutOf(plan) };
      this.#events.set(plan, event);
      const fields = event.layout.map(({ range, ...field }) => field);
      const text = new TextEncoder().encode(JSON.stringify({ name: plan.name, fields }));
      this.#chunk(CHUNKS.event, new ByteWriter().bytes(text));
    }
    return event;
  }

  #chunk(kind: number, body: ByteWriter): void {
    const { bytes, check } = writeChunk(kind, body.toBytes(), this.#check);
    this.#check = check;
    this.#write(bytes);
  }
}
