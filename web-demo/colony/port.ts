import type { Transport } from 'precept-ecr/net';

/** What a tab and the relay post each other: bytes, `null` for the end, or the round trip to simulate. */
export type Posted = Uint8Array | null | number;

/** A transport over a port between a tab and the worker that has the relay. */
export function portTransport(port: MessagePort): Transport {
  return {
    listen(receiver) {
      port.addEventListener('message', ({ data }: MessageEvent<Posted>) => {
        if (data === null) receiver.end();
        else if (typeof data !== 'number') receiver.data(data);
      });
      port.start();
    },
    send: (bytes) => port.postMessage(bytes),
    close() {
      port.postMessage(null);
      port.close();
    },
  };
}

/** Holds back all that passes each way by so many milliseconds, and keeps its order. */
export function delayed(transport: Transport, milliseconds: () => number): Transport {
  function delayLine() {
    let last: Promise<unknown> = Promise.resolve();
    return (pass: () => void) => {
      const wait = milliseconds();
      const due = wait > 0 && new Promise((resolve) => setTimeout(resolve, wait));
      last = Promise.all([last, due]).then(pass);
    };
  }
  const [inwards, outwards] = [delayLine(), delayLine()];
  return {
    listen: (receiver) =>
      transport.listen({
        data: (bytes) => inwards(() => receiver.data(bytes)),
        end: () => inwards(() => receiver.end()),
      }),
    send: (bytes) => outwards(() => transport.send(bytes)),
    close: () => outwards(() => transport.close()),
  };
}
