export { hostWorld, type HostOptions } from './host.ts';
export type { SaveOptions } from './room-saves.ts';
