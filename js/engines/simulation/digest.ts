import { codeUnits } from '../../define/typed-arrays.ts';

const word = (value: bigint) => BigInt.asUintN(64, value);

/** The 64-bit hash of core/store/digest.hpp. */
export class Digest {
  value = 0n;

  add(next: bigint | number): this {
    let bits = word((this.value ^ word(BigInt(next))) + 0x9e3779b97f4a7c15n);
    bits = word((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
    bits = word((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
    this.value = bits ^ (bits >> 31n);
    return this;
  }

  addBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): this {
    const bytes = new DataView(buffer, byteOffset, byteLength);
    this.add(byteLength);
    let at = 0;
    for (; at + 8 <= byteLength; at += 8) this.add(bytes.getBigUint64(at, true));
    let rest = 0n;
    for (; at < byteLength; at++) rest = (rest << 8n) | BigInt(bytes.getUint8(at));
    return this.add(rest);
  }

  addName(name: string): this {
    return this.addBytes(new TextEncoder().encode(name));
  }
}

/** Of a string, or of a list. */
export function textDigest(text: string): bigint {
  return new Digest().addBytes(codeUnits(text)).value;
}

/** Where order must not matter, digests are summed. */
export const sumOf = (digests: readonly bigint[]) => word(digests.reduce((a, b) => a + b, 0n));
