export { createClient } from './client-side.ts';
export type { Client, ClientOptions, Interpolation, InterpolationOptions } from './client.ts';
export { createServer } from './server-side.ts';
export type { AcceptOptions, SenderEvent, Server, ServerOptions } from './server.ts';
export { webSocket, type Receiver, type Transport, type WebSocketLike } from './transport.ts';
