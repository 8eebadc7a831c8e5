import type { Heap } from './core/heap.ts';
import type { Column } from '../../define/values.ts';
import { DOUBLE_BYTES } from './channel.ts';
import { columnDoubles, copyColumn, type PackedColumn } from './packed.ts';

/** Headroom, so that columns that grow a little each time do not each need a new buffer. */
const GROWTH = 1.25;

const bytesOf = ({ storage, count }: PackedColumn) => columnDoubles(storage, count) * DOUBLE_BYTES;

/** Memory for copies of the core's columns, which is used again and again. */
export class ColumnBuffer {
  #buffer = new ArrayBuffer(0);
  #usedBytes = 0;

  /** Gives up the copies so far, and makes room for these. */
  reset(columns: readonly PackedColumn[]): void {
    const bytes = columns.reduce((sum, column) => sum + bytesOf(column), 0);
    // A buffer that the caller has transferred has no bytes, and cannot be viewed at all.
    if (bytes >= this.#buffer.byteLength) {
      this.#buffer = new ArrayBuffer(Math.ceil(bytes * GROWTH) + 1);
    }
    this.#usedBytes = 0;
  }

  keep(heap: Heap, source: PackedColumn): Column {
    const column = copyColumn(heap, source, this.#buffer, this.#usedBytes);
    this.#usedBytes += bytesOf(source);
    return column;
  }
}
