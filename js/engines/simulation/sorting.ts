/** A sorted copy. Ties keep their order, -0 equals 0, and NaN comes last in either direction. */
export function sortedBy<T>(
  items: readonly T[],
  keyOf: (item: T) => number,
  descending = false,
): T[] {
  const keyed = items.map((item) => ({ item, key: descending ? -keyOf(item) : keyOf(item) }));
  const numbers = keyed.filter(({ key }) => !Number.isNaN(key));
  numbers.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return [...numbers, ...keyed.filter(({ key }) => Number.isNaN(key))].map(({ item }) => item);
}
