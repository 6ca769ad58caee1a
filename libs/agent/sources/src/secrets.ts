/** Shorter values, such as `1` or `true`, are settings, and blanking them would damage ordinary text. */
const SHORTEST_SECRET = 8;

/** Gives a function that blanks these values, in plain text and inside JSON strings. */
export function secretBlanker(values: Iterable<string>): (text: string) => string {
  const forms = [...values]
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value.toWellFormed()),
    ]);
  // The longest first, since one may hold another.
  const secrets = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
