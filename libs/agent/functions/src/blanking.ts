import { secretBlanker } from '#agent/sources';

export type Blank = (text: string) => string;

/** Output is split into lines and traces are indented, so each line of a secret counts by itself too. */
export const logBlanker = (secrets: string[]): Blank =>
  secretBlanker(secrets.flatMap((secret) => [secret, ...secret.split(/\r?\n/)]));

/** However short the secrets: a trace can bear the damage, and a PIN is a secret too. */
export const blankTrace = (trace: string, secrets: string[]): string =>
  secrets.reduce(
    (rest, secret) => (secret.length > 2 ? rest.replaceAll(secret, '[redacted]') : rest),
    logBlanker(secrets)(trace),
  );
