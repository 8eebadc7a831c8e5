export type { BroadcastOptions } from './server/broadcast.ts';
export { createClient } from './client/client-side.ts';
export type {
  Client,
  ClientOptions,
  Interpolation,
  InterpolationOptions,
} from './client/client.ts';
export type { Angles, LostInputs, Sample } from './client/client.ts';
export { history, rewind, type HistoryFields, type HistoryOptions, type Past } from './history.ts';
export { limited, type LimitedInput } from './server/limited.ts';
export { openReplay, type Replay } from './replay/playback.ts';
export { recordReplay, type Recording, type RecordingOptions } from './replay/recording.ts';
export { createServer } from './server/server-side.ts';
export type {
  AcceptOptions,
  CloseOptions,
  SenderEvent,
  Server,
  ServerOptions,
} from './server/server.ts';
export { createRelay } from './session/relay-side.ts';
export type { Relay, RelayOptions, RelayStats } from './session/relay.ts';
export { createSession } from './session/session-side.ts';
export type { Session, SessionOptions, SessionStats } from './session/session.ts';
export type { ClientStats, ConnectionStats, ServerStats, Timing } from './stats.ts';
export { webSocket, type Receiver, type Transport, type WebSocketLike } from './transport.ts';
export type { View } from './server/view-plan.ts';
export { addressed, ownerOnly, type Restricted } from './server/watch-list.ts';
