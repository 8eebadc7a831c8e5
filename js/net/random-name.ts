/** The size of the secret by which a client or a player gets its seat again. */
export const KEY_BYTES = 16;

/** Random hexadecimal digits, two for each byte. */
export function randomName(bytes: number): string {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
