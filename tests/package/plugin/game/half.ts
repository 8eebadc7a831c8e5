/** It is in no cycle, but limits.ts calls it before this module has run. */
export function half(value: number): number {
  return value / 2;
}
