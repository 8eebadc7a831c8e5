/**
 * `owner[key]` is several times as fast at a
 * place in the source that has seen one key. The first keys to ask get a place each.
 */

const OWN_PLACES = 32;
const placedKeys: string[] = [];

export function placeOf(key: string): number {
  if (placedKeys.length < OWN_PLACES && !placedKeys.includes(key)) placedKeys.push(key);
  return placedKeys.indexOf(key);
}

export function readProperty(owner: Record<string, unknown>, key: string, place: number): unknown {
  // oxfmt-ignore
  switch (place) {
    case 0: return owner[key];
    case 1: return owner[key];
    case 2: return owner[key];
    case 3: return owner[key];
    case 4: return owner[key];
    case 5: return owner[key];
    case 6: return owner[key];
    case 7: return owner[key];
    case 8: return owner[key];
    case 9: return owner[key];
    case 10: return owner[key];
    case 11: return owner[key];
    case 12: return owner[key];
    case 13: return owner[key];
    case 14: return owner[key];
    case 15: return owner[key];
    case 16: return owner[key];
    case 17: return owner[key];
    case 18: return owner[key];
    case 19: return owner[key];
    case 20: return owner[key];
    case 21: return owner[key];
    case 22: return owner[key];
    case 23: return owner[key];
    case 24: return owner[key];
    case 25: return owner[key];
    case 26: return owner[key];
    case 27: return owner[key];
    case 28: return owner[key];
    case 29: return owner[key];
    case 30: return owner[key];
    case 31: return owner[key];
    default: return owner[key];
  }
}
