import { bounded } from './tuning.ts';

export const REACH = bounded(80);

export function doubled(value: number): number {
  return bounded(2 * value);
}
