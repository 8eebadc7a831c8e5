export { hostWorld, type HostOptions } from './host.ts';
export { hostRelay } from './host-relay.ts';
export type { SaveOptions } from './room-saves.ts';
