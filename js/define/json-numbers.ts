/** The numbers that JSON lacks go as strings. */

const SPELLED = /^(NaN|-?Infinity|-0)$/;

/** Takes a field's value, which may be an array. */
export function toJsonNumber(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toJsonNumber);
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array, toJsonNumber);
  if (Object.is(value, -0)) return '-0';
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

export const fromJsonNumber = (value: unknown): unknown =>
  typeof value === 'string' && SPELLED.test(value) ? Number(value) : value;
