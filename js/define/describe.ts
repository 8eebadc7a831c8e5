const LONGEST_STRING = 40;
const LONGEST_LIST = 12;

/** A short phrase for any value, for error messages. It runs none of the value's methods. */
export function describe(value: unknown): string {
  if (typeof value === 'string') {
    const cut = value.length > LONGEST_STRING;
    return JSON.stringify(cut ? `${value.slice(0, LONGEST_STRING)}…` : value);
  }
  if (typeof value === 'bigint') return `${String(value)}n`;
  if (value === null || (typeof value !== 'object' && typeof value !== 'function')) {
    return String(value);
  }
  const label = Object.getOwnPropertyDescriptor(value, Symbol.toStringTag)?.value as unknown;
  if (typeof label === 'string') return label;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  // A tag that is inherited, as from `{ __proto__: f32 }`, describes the prototype and not this object.
  if (type === 'Object' || !/^[A-Z]\w*$/.test(type)) return 'an object';
  return `${/^[AEIO]/.test(type) ? 'an' : 'a'} ${type}`;
}

/** The choices that a caller had, such as `"x", "y"`. */
export function describeChoices(choices: readonly string[]): string {
  if (choices.length === 0) return 'none';
  const shown = choices.slice(0, LONGEST_LIST).map(describe).join(', ');
  return choices.length > LONGEST_LIST ? `${shown}, …` : shown;
}
