/** Reads what a JS rule's body returned. None of it is carried out until all has been checked. */

import { describe } from '../../define/describe.ts';
import type { RulePlan, Stored } from '../../define/plan.ts';
import { describeTerm } from '../../define/terms.ts';
import { isRecord } from '../../define/values.ts';
import { PreceptError } from '../../errors.ts';
import { NO_ENTITY, type Update } from '../interface/engine.ts';
import type { LentBuffers } from './lent-buffers.ts';
import type { CommandSink, Member } from './match.ts';
import { childrenOf, pathOf, termAt } from './term-tree.ts';
import { encodeRecord, encodeSpawn, encodeUpdate, isNoCommand } from './updates.ts';
import { badCommand, unknownName, VisitError } from '../interface/visit-error.ts';

/** `command` is neither `undefined` nor `false`. If it is not `wanted`, it is only checked. */
type CommandHandler = (command: unknown, member: Member, wanted: boolean) => void;

/** A term that takes commands, and the one that it has in this visit. */
interface CommandBuffer<Command = never> {
  command: Command | undefined;
  readonly send: (sink: CommandSink, command: Command) => void;
}

const given = (command: unknown): unknown[] =>
  (Array.isArray(command) ? command : [command]).filter((entry) => !isNoCommand(entry));

function sendAll(buffers: readonly CommandBuffer[], sink: CommandSink): void {
  for (const { command, send } of buffers) if (command !== undefined) send(sink, command);
}

/** None of a rule's code runs in a sink, so an error is the engine's, such as a lack of memory. */
export const sendFailure = (error: unknown): unknown =>
  error instanceof PreceptError ? new VisitError(`failed: ${error.message}`, error.code) : error;

export class CommandReader {
  readonly #plan: RulePlan;
  readonly #lent: LentBuffers;
  /** In term order. */
  readonly #buffers: CommandBuffer[] = [];
  readonly #take: CommandHandler;

  constructor(plan: RulePlan, lent: LentBuffers) {
    this.#lent = lent;
    this.#plan = plan;
    this.#take = this.#group(undefined);
  }

  read(result: unknown, member: Member, sink: CommandSink): void {
    if (isNoCommand(result) || result === null) return;
    try {
      this.#take(result, member, true);
      this.#send(sink);
    } finally {
      for (const buffer of this.#buffers) buffer.command = undefined;
    }
  }

  #send(sink: CommandSink): void {
    try {
      sendAll(this.#buffers, sink);
    } catch (error) {
      throw sendFailure(error);
    }
  }

  #group(parent: number | undefined): CommandHandler {
    const plan = this.#plan;
    const children = childrenOf(plan, parent).filter(
      (term) => termAt(plan, term).subject !== 'event',
    );
    const takers = new Map(children.map((term) => [termAt(plan, term).key, this.#taker(term)]));
    const path = parent === undefined ? undefined : pathOf(plan, parent);

    return (commands, member, wanted) => {
      if (!isRecord(commands)) {
        if (path !== undefined) throw badCommand(commands, path, 'a plain object of commands');
        throw new VisitError(
          `returned ${describe(commands)}; a body returns a plain object of commands, or undefined or false for none`,
        );
      }
      for (const key in commands) {
        const take = takers.get(key);
        if (take === undefined) {
          const whole = path === undefined ? key : `${path}.${key}`;
          const owner = path === undefined ? 'its query' : `the query of \`${path}\``;
          throw unknownName(whole, owner, 'key', [...takers.keys()]);
        }
        const command = commands[key];
        if (!isNoCommand(command)) take(command, member, wanted);
      }
    };
  }

  #taker(index: number): CommandHandler {
    const term = termAt(this.#plan, index);
    const path = pathOf(this.#plan, index);

    if (term.subject === 'each') return this.#group(index);
    if (term.subject === 'follow') {
      const take = this.#group(index);
      return (commands, member, wanted) => {
        take(commands, member, wanted && member.reaches(index));
      };
    }
    if (term.subject === 'lookup') return this.#lookup(index, path);
    if (term.subject === 'spawns') {
      return this.#buffered<(readonly Stored[] | null)[][]>(
        (command) => given(command).map((entry) => encodeSpawn(term.archetype, entry, path)),
        (sink, spawns) => {
          spawns.forEach((parts, position) => {
            sink.spawn(index, position, parts);
          });
        },
      );
    }
    if (term.subject === 'emits') {
      return this.#buffered<Stored[][]>(
        (command) => given(command).map((entry) => encodeRecord(term.data, entry, path)),
        (sink, records) => {
          records.forEach((record, position) => {
            sink.emit(index, position, record);
          });
        },
      );
    }
    if (term.subject === 'entity' && term.access === 'write') {
      return this.#buffered<null>(
        (command) => {
          if (command === null) return null;
          throw badCommand(command, path, 'only null, to destroy the entity');
        },
        (sink) => {
          sink.destroy(index);
        },
      );
    }
    if (term.subject === 'data' && term.access === 'write') {
      const isLocal = term.data.purpose.scope === 'local';
      return this.#buffered<Update | null>(
        (command) => {
          if (isLocal && !isRecord(command)) {
            throw badCommand(command, path, 'a plain object of fields; a local is never removed');
          }
          return command === null ? null : encodeUpdate(term.data, command, path);
        },
        (sink, update) => {
          this.#lent.noteCommand(term.data, update);
          if (update === null) sink.remove(index);
          else sink.write(index, update);
        },
      );
    }
    return () => {
      throw new VisitError(
        `returned a command under \`${path}\`, which is ${describeTerm(term)}; ` +
          'only write, local, spawns and emits take commands',
      );
    };
  }

  #lookup(index: number, path: string): CommandHandler {
    const first = this.#buffers.length;
    const take = this.#group(index);
    const inner = this.#buffers.splice(first);
    const read = (entry: unknown, member: Member) => {
      if (!isRecord(entry)) {
        throw badCommand(
          entry,
          path,
          'a plain object with `entity` and commands, or an array of them',
        );
      }
      const { entity, ...commands } = entry;
      if (entity !== null && typeof entity !== 'number') {
        throw badCommand(entity, `${path}.entity`, 'an entity id or null');
      }
      for (const buffer of inner) buffer.command = undefined;
      take(commands, member, true);
      return { id: entity ?? NO_ENTITY, buffers: inner.map((buffer) => ({ ...buffer })) };
    };
    return this.#buffered(
      (command, member) => given(command).map((entry) => read(entry, member)),
      (sink, entries) => {
        entries.forEach(({ id, buffers }, position) => {
          // The terms in a lookup neither spawn nor emit.
          sink.address(index, position, id, (target) => sendAll(buffers, target as CommandSink));
        });
      },
    );
  }

  #buffered<Command>(
    encode: (command: unknown, member: Member) => Command,
    send: CommandBuffer<Command>['send'],
  ): CommandHandler {
    const buffer: CommandBuffer<Command> = { command: undefined, send };
    this.#buffers.push(buffer as unknown as CommandBuffer);
    return (command, member, wanted) => {
      const encoded = encode(command, member);
      if (wanted) buffer.command = encoded;
    };
  }
}
