/** The WebSocket subprotocol. Its number moves only when an older peer could no longer follow. */
export const SUBPROTOCOL = 'gatehouse.v1';

/** Offered in its place to have a key checked and no link opened. A good key gets a 200 with `CHECK_HEADER`. */
export const CHECK_SUBPROTOCOL = `${SUBPROTOCOL}.check`;
export const CHECK_HEADER = 'gatehouse-check';

/** Below the server's public URL. */
export const LINK_PATH = '/api/agent/link';

/**
 * `<random id of the agent's process>;<its age in ms>`. Of two processes with one key, the younger keeps the link,
 * whichever connects last. An age needs no agreement between clocks.
 */
export const INSTANCE_HEADER = 'gatehouse-instance';

/** On a refused handshake, one of `CLOSE`'s names. A proxy's own 401 or 403 lacks it, and so stops no agent. */
export const REFUSAL_HEADER = 'gatehouse-refusal';

/** Why the server ends or refuses a link, with the WebSocket close code. */
export const CLOSE = {
  /** The server is stopping or cannot reach its database: come back. */
  unavailable: 1013,
  /** The key is unknown, replaced or deleted: stop. */
  revoked: 4001,
  /** An admin disabled the agent: keep asking. */
  disabled: 4002,
  /** A younger process holds the same key: stop. */
  replaced: 4003,
  /** A frame broke the protocol. Either side may send this: come back. */
  malformed: 4004,
  /** No protocol version in common: stop. */
  incompatible: 4005,
} as const;
export type CloseReason = keyof typeof CLOSE;

const MiB = 1024 * 1024;

export const LINK_LIMITS = {
  /** One WebSocket message. */
  messageBytes: 24 * MiB,
  /** One result, as JSON. Past it the agent fails that call alone. */
  resultBytes: 16 * MiB,
  /** Sent but not yet taken by the peer. Past it the server refuses new calls to that agent. */
  backlogBytes: 64 * MiB,
  callsInFlight: 1024,
  resources: 200,
  toolsPerResource: 2000,
  /** Why a source is down, or a tool left out. */
  explanationCharacters: 4096,
} as const;
