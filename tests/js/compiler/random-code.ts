/** Building blocks for random source text. */
import fc, { type Arbitrary } from 'fast-check';

export type Code = Arbitrary<string>;

/** A template whose holes are drawn at random. */
export const code = (texts: TemplateStringsArray, ...holes: Code[]): Code =>
  fc.tuple(...holes).map((parts) => String.raw({ raw: texts }, ...parts));

export const words = (list: string): Code => fc.constantFrom(...list.trim().split(/\s+/));
export const weighted = (...choices: [number, Code][]): Code =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
export const several = (item: Code, maxLength: number, separator: string, minLength = 0): Code =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(separator));

/** Builds each depth once. */
export function byDepth(build: (depth: number) => Code): (depth: number) => Code {
  const built: Code[] = [];
  return (depth) => (built[depth] ??= build(depth));
}
