/** Arithmetic on constants, while compiling. */
import type { Op } from './node.ts';

/** A whole power of a whole number, if it needs no rounding: Oxc writes `2 ** 53 - 1`, for one. */
function exactPower(base: number, exponent: number): number | undefined {
  if (!Number.isInteger(base) || !Number.isInteger(exponent) || Math.abs(exponent) > 64)
    return undefined;
  let power = 1;
  for (let count = 0; count < Math.abs(exponent); count++) power *= base;
  if (base === 2) return exponent < 0 ? 1 / power : power;
  return exponent >= 0 && Number.isSafeInteger(power) ? power : undefined;
}

/** The operations that any host folds alike. Each gives `undefined` where the core must compute it. */
export const FOLDS: Partial<Record<Op, (a: number, b: number) => number | undefined>> = {
  pow: exactPower,
  wide: (a) => a,
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  negate: (a) => -a,
  bit_and: (a, b) => a & b,
  bit_or: (a, b) => a | b,
  bit_xor: (a, b) => a ^ b,
  shift_left: (a, b) => a << b,
  shift_right: (a, b) => a >> b,
  shift_right_unsigned: (a, b) => a >>> b,
  imul: Math.imul,
  clz32: Math.clz32,
  abs: Math.abs,
  sign: Math.sign,
  min: Math.min,
  max: Math.max,
  floor: Math.floor,
  ceil: Math.ceil,
  round: Math.round,
  trunc: Math.trunc,
  sqrt: Math.sqrt,
  fround: Math.fround,
};
