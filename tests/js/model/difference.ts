/** Where two values first differ, bit for bit. It is much quicker than `toEqual` on columns. */
export function firstDifference(found: unknown, wanted: unknown): string | undefined {
  if (Object.is(found, wanted)) return undefined;
  if (!(found instanceof Object && wanted instanceof Object)) {
    return ` is ${show(found)}, not ${show(wanted)}`;
  }
  const [a, b] = [found, wanted] as Record<string | number, unknown>[];
  const keys =
    typeof a.length === 'number' && typeof b.length === 'number'
      ? new Uint8Array(Math.max(a.length, b.length)).keys()
      : new Set([...Object.keys(b), ...Object.keys(a)]);
  for (const key of keys) {
    const difference = firstDifference(a[key], b[key]);
    if (difference !== undefined) return `.${String(key)}${difference}`;
  }
  return undefined;
}

function show(value: unknown): string {
  if (typeof value !== 'number') return JSON.stringify(value);
  return Object.is(value, -0) ? '-0' : String(value);
}
