/** How the bytes of `precept-ecr/net` travel in Colyseus's protocol. */

/** The serializer, whose patches are the server's bytes. */
export const SERIALIZER = 'precept';
/** The type of the messages that are a client's bytes. */
export const MESSAGE = 'precept';
