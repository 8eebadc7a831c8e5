import { roundsDifferently } from './contestant-names.ts';

type Result = readonly ArrayLike<number>[];

/** Few enough that rounding stays within `TOLERANCE`, and odd, or swaps would cancel out. */
export const CHECKED_TICKS = 11;
const TOLERANCE = 0.01;
/** A particle that lands within a rounding error of a wall may bounce a tick late. */
const SHARE_OF_STRAYS = 1 / 5000;

/** Throws unless a contestant's result is the baseline's: bit for bit, if both round alike. */
export function checkResult(name: string, got: Result, baseline: string, wanted: Result): void {
  const lengths = (result: Result) => result.map(({ length }) => length).join(', ');
  if (lengths(got) !== lengths(wanted)) {
    throw new Error(
      `${name} has columns of ${lengths(got)} values, and ${baseline} of ${lengths(wanted)}`,
    );
  }
  const tolerant = roundsDifferently(name) || roundsDifferently(baseline);
  wanted.forEach((column, field) => {
    let wrong = 0;
    for (let i = 0; i < column.length; i++) {
      const value = got[field][i];
      const close = tolerant && Math.abs(value - column[i]) < TOLERANCE;
      if (!close && !Object.is(value, column[i])) wrong++;
    }
    if (wrong > (tolerant ? column.length * SHARE_OF_STRAYS : 0)) {
      throw new Error(`${name} differs from ${baseline} in ${wrong} values of column ${field}`);
    }
  });
}
