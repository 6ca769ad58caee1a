import type { RequestListener, ServerOptions } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Socket } from 'node:net';
import type { ServerCertificate } from './server-certificate.js';

/** The first byte of every TLS handshake, and of no HTTP request. */
const TLS_HANDSHAKE = 0x16;
const HANDSHAKE_MS = 10_000;

export interface PlainHttpRule {
  admits(socket: Socket): boolean;
  refuse(socket: Socket): void;
}

/** An https server that tells plain http apart by its first byte, where Node's would only drop the connection. */
export function createTlsServer(
  certificate: ServerCertificate,
  options: ServerOptions,
  handler: RequestListener,
  plain: PlainHttpRule,
): Server {
  const server = createServer({ ...options, ...certificate.pem, handshakeTimeout: HANDSHAKE_MS }, handler);
  certificate.onRenewal(() => server.setSecureContext(certificate.pem));
  // Node leaves a failed handshake's socket to the handler of `clientError`, which could never finish its answer.
  server.prependListener('tlsClientError', (_error, socket) => socket.destroy());

  const [startTls] = server.listeners('connection') as [(socket: Socket) => void];
  return server.off('connection', startTls).on('connection', (socket: Socket) => {
    const drop = (): void => void socket.destroy();
    const deadline = setTimeout(drop, HANDSHAKE_MS).unref();
    socket.on('error', drop).once('data', (first: Buffer) => {
      const isTls = first[0] === TLS_HANDSHAKE;
      if (!isTls && !plain.admits(socket)) {
        plain.refuse(socket);
        return;
      }
      clearTimeout(deadline);
      socket.pause().unshift(first);
      if (isTls) {
        startTls.call(server, socket);
      } else {
        // This is the event on which an https server starts to read HTTP.
        server.emit('secureConnection', socket);
        socket.resume();
      }
    });
    // An https server's sockets stay half open, so one that leaves without a word would wait for the deadline.
    socket.once('end', () => socket.bytesRead === 0 && drop());
  });
}
