/** Shows in an error where the code is. */
import { sourceOf, type Source, type Syntax } from './source.ts';

const EXCERPT_WIDTH = 90;
const EXCERPT_LEAD = 40;
const MAX_FRAMES = 12;

/** The calls that are being inlined, innermost first. */
export interface Callers {
  readonly call: Syntax | undefined;
  readonly outer: Callers | undefined;
  readonly depth: number;
}

export interface Place {
  readonly site: Syntax | undefined;
  readonly callers: Callers | undefined;
}

/** The line on which `syntax` starts, or a window of a long one, with carets beneath. */
function excerpt(syntax: Syntax): string {
  const source = sourceOf(syntax).written;
  const lineStart = source.lastIndexOf('\n', syntax.start) + 1;
  let before = source.slice(lineStart, syntax.start).trimStart();
  let rest = source.slice(syntax.start, source.indexOf('\n', syntax.start)).trimEnd();
  if (before.length + rest.length > EXCERPT_WIDTH && before.length > EXCERPT_LEAD) {
    before = `...${before.slice(-EXCERPT_LEAD)}`;
  }
  const room = EXCERPT_WIDTH - before.length;
  const carets = Math.min(syntax.end - syntax.start, rest.length, room);
  if (rest.length > room) rest = `${rest.slice(0, room)}...`;
  const line = (before + rest).replaceAll('\t', ' ');
  return `    ${line}\n    ${' '.repeat(before.length)}${'^'.repeat(carets)}`;
}

/** A line of a stack trace. `offset` is into the source's text. */
function frameOf({ written, name, origin }: Source, offset: number): string {
  const label = name || 'a function';
  if (!origin) return `    at ${label}`;
  const lines = written.slice(origin.offset, offset).split('\n');
  const column = lines[lines.length - 1].length + (lines.length === 1 ? origin.column : 0);
  return `    at ${label} (${origin.file}:${String(origin.line + lines.length - 1)}:${String(column + 1)})`;
}

/** The code at the place, and the chain of helpers that leads to it from the rule. */
export function showPlace({ site, callers }: Place): string[] {
  if (!site) return [];
  const chain = [site];
  for (let it = callers; it?.outer; it = it.outer) {
    if (it.call && sourceOf(it.call) !== sourceOf(chain[chain.length - 1])) chain.push(it.call);
  }
  const isPlain = chain.length === 1 && !sourceOf(site).origin;
  const frames = isPlain ? [] : chain.map((it) => frameOf(sourceOf(it), it.start));
  if (frames.length > MAX_FRAMES)
    frames.splice(MAX_FRAMES - 2, frames.length - MAX_FRAMES + 1, '    ...');
  return [excerpt(site), ...frames];
}
