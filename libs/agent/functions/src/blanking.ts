import { attempt } from '#agent/access';
import { secretBlanker } from '#agent/sources';

export type Blank = (text: string) => string;

/** For JSON. A result holds JSON within JSON text, where a secret is escaped twice. */
export const jsonBlanker = (secrets: string[]): Blank =>
  secretBlanker(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]));

/** Output is split into lines and traces are indented, so each line of a secret counts by itself too. */
export const logBlanker = (secrets: string[]): Blank =>
  secretBlanker(secrets.flatMap((secret) => [secret, ...secret.split(/\r?\n/)]));

/** However short the secrets: a trace can bear the damage, and a PIN is a secret too. */
export const blankTrace = (trace: string, secrets: string[]): string =>
  secrets.reduce(
    (rest, secret) => (secret.length > 2 ? rest.replaceAll(secret, '[redacted]') : rest),
    logBlanker(secrets)(trace),
  );

/** Blanking a number breaks the JSON around it. The text, which holds the same, then stands alone. */
export function blankResult(result: string, blank: Blank): string {
  const blanked = blank(result);
  if (blanked === result || attempt(() => JSON.parse(blanked) as unknown)) return blanked;
  const { content, isError } = JSON.parse(result) as Record<string, unknown>;
  return blank(JSON.stringify({ content, isError }));
}
