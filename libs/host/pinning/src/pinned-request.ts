import type { ClientRequest } from 'node:http';
import { TLSSocket } from 'node:tls';
import { fingerprintOf } from './fingerprint.js';

export class WrongFingerprintError extends Error {
  constructor(pinned: string, shown: string | undefined) {
    super(`the server's fingerprint is ${shown ?? 'missing'}, not the pinned ${pinned}, so nothing was sent`);
  }
}

/**
 * Sends an https request only once the other end has proved that it holds the pinned key. The pin replaces the
 * check of the issuer, names and dates, so make the request with `rejectUnauthorized: false`, on a new connection.
 * Node's `checkServerIdentity` would not do: it is skipped for an unknown issuer and for a resumed session.
 */
export function sendIfPinned(request: ClientRequest, pinned: string, body?: string): void {
  request.once('socket', (socket) =>
    socket.once('secureConnect', () => {
      const certificate = socket instanceof TLSSocket ? socket.getPeerX509Certificate() : undefined;
      const shown = certificate && fingerprintOf(certificate);
      if (shown === pinned) request.end(body);
      else request.destroy(new WrongFingerprintError(pinned, shown));
    }),
  );
}
