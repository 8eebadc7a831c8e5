/** Reads an `explain()` result that has been through JSON, and may be anything else by mistake. */

import { describe } from '../define/describe.ts';
import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Explanation } from '../world/explain.ts';

const LARGEST_FILE_MEBIBYTES = 256;
const REMEDY = 'Save one with JSON.stringify(world.explain()).';

/** A `typeof`, with `?` if it may be missing; a list of one shape; or an object of shapes, with `?` after a key that may be. */
type Shape = string | readonly [Shape] | { readonly [key: string]: Shape };

const CONFLICT = { rule: 'string', cause: 'string', definition: 'string?', reason: 'string' };

/** Only what the inspector reads, so that a later release's additions do no harm. */
const EXPLANATION: Shape = {
  rules: [
    {
      name: 'string',
      sets: ['string'],
      enabled: 'boolean',
      run: 'string',
      precision: 'string',
      borrows: [
        { kind: 'string', name: 'string', exclusive: 'boolean', term: 'string', set: 'string?' },
      ],
      stage: 'number',
      conflicts: [CONFLICT],
      waits: [{ ...CONFLICT, set: 'string?' }],
      fusedWith: ['string'],
      access: {},
      'execution?': { frames: 'string', visits: 'string', kept: 'boolean', indexes: ['string'] },
      vectorised: 'boolean',
      whyNotVectorised: 'string?',
      parallel: 'boolean',
      whyNotParallel: 'string?',
    },
  ],
};

/** The first mismatch, such as `.stage should be a number, but is "1"`. */
function mismatch(value: unknown, shape: Shape): string | undefined {
  const expected = (what: string) =>
    ` should be ${what}, but is ${value === undefined ? 'missing' : describe(value)}`;
  if (typeof shape === 'string') {
    const type = shape.replace('?', '');
    const fits = typeof value === type || (value === undefined && type !== shape);
    return fits ? undefined : expected(`a ${type}`);
  }
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return expected('an array');
    for (const [index, item] of value.entries()) {
      const problem = mismatch(item, shape[0] as Shape);
      if (problem !== undefined) return `[${String(index)}]${problem}`;
    }
    return undefined;
  }
  if (!isRecord(value)) return expected('an object');
  for (const [marked, inner] of Object.entries(shape)) {
    const key = marked.replace('?', '');
    if (key !== marked && value[key] === undefined) continue;
    const problem = mismatch(value[key], inner);
    if (problem !== undefined) return `.${key}${problem}`;
  }
  return undefined;
}

const refuse = (message: string) => new PreceptError('invalid-argument', message);

/** @param subject what errors call the value. */
export function checkExplanation(value: unknown, subject: string): Explanation {
  const problem = mismatch(value, EXPLANATION);
  if (problem === undefined) return value as Explanation;
  const detail = problem.startsWith('.') ? problem.slice(1) : `it${problem}`;
  throw refuse(`${subject} is not an explain() result: ${detail}. ${REMEDY}`);
}

/** Unlike `Blob.text`, a `FileReader` follows a byte order mark, UTF-16's included. */
function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(refuse(`${file.name} cannot be read: ${String(reader.error)}`));
    reader.readAsText(file);
  });
}

export async function readExplanation(file: File): Promise<Explanation> {
  if (file.size > LARGEST_FILE_MEBIBYTES * 2 ** 20) {
    throw refuse(`${file.name} is over the limit of ${String(LARGEST_FILE_MEBIBYTES)} MiB.`);
  }
  const text = await textOf(file);
  if (text.trim() === '') throw refuse(`${file.name} is empty. ${REMEDY}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refuse(`${file.name} is not JSON: ${(error as Error).message}. ${REMEDY}`);
  }
  return checkExplanation(value, file.name);
}
