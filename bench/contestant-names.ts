/** What a contestant's name says about it. */

import { MODES } from './contest.ts';

/** The JavaScript ECS libraries. */
export const PEERS = ['bitECS', 'piecs', 'Koota', 'Miniplex', 'Becsy'] as const;
export type Peer = (typeof PEERS)[number];
/** Colyseus races on the wire, where a peer may also take part in several ways. */
export const isPeer = (name: string) =>
  [...PEERS, 'Colyseus'].some((peer) => name.startsWith(peer));

/** Loops over packed typed arrays, with no ECS. */
export const BY_HAND = 'by hand';
/** Koota with an object for each entity, in place of its stores. */
export const KOOTA_UPDATE_EACH = 'Koota updateEach';
export const ENTT = { view: 'EnTT view', group: 'EnTT group' };
const isNative = (name: string) => Object.values(ENTT).includes(name);

export const isCompiled = (name: string) => MODES[name]?.run === 'wasm';
export const isThreaded = (name: string) => (MODES[name]?.threads ?? 1) !== 1;

/** Koota and Miniplex store doubles. EnTT, like fast precision, computes in single precision. */
export const roundsDifferently = (name: string) =>
  MODES[name]?.precision === 'fast' || name === 'Koota' || name === 'Miniplex' || isNative(name);

/** On two cores, all of them would be two threads again. */
export const suitsMachine = (name: string, cores: number) =>
  MODES[name]?.threads !== 'auto' || cores > 2;

/** The name for a reader, who may not know that a mode is Precept's. */
export function labelOf(name: string): string {
  if (name === BY_HAND) return 'Typed arrays, no ECS';
  if (isNative(name)) return `${name} (native)`;
  if (name === 'js') return 'Precept as JS';
  return name in MODES ? `Precept ${name}` : name;
}
