import { endOfString } from '#common/json-text';
import { ApiError } from './api-error.js';

export const MAX_JSON_DEPTH = 100;

export type JsonObject = Record<string, unknown>;

// Node 24 has these, and TypeScript's library does not describe them yet.
const SourceJson = JSON as unknown as {
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source?: string }) => unknown,
  ): unknown;
  rawJSON(text: string): object;
  isRawJSON(value: unknown): boolean;
};

/** A number that a double may not hold: one with many digits or a long exponent. */
const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]{1,15}[eE][+-]?\d{3})/;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !SourceJson.isRawJSON(value);
}

/** Like `JSON.parse`, but a number that would change stays text, which `JSON.stringify` writes back as it came. */
export function parseExact(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return SourceJson.parse(text, (_key, value, { source = '' }) =>
    typeof value === 'number' && source !== String(value) && LONG_NUMBER.test(`:${source}`)
      ? SourceJson.rawJSON(source)
      : value,
  );
}

/**
 * `parseExact`, or undefined for a value that is nested too deeply. It looks at the value and not the text, which is
 * much quicker where long strings make up most of it, as in a tool's result.
 */
export function parseExactIfShallow(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const found = { number: false };
  if (!isShallow(value, MAX_JSON_DEPTH, found)) return undefined;
  return found.number && LONG_NUMBER.test(text) ? parseExact(text) : value;
}

function isShallow(value: unknown, levels: number, found: { number: boolean }): boolean {
  if (typeof value === 'number') found.number = true;
  if (typeof value !== 'object' || value === null) return true;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return levels > 0 && children.every((child) => isShallow(child, levels - 1, found));
}

/** The value of `parseExact` with ordinary numbers, for code that compares them. `json` is its text. */
export function withPlainNumbers<Value>(value: Value, json: string): Value {
  return LONG_NUMBER.test(json) ? (JSON.parse(json) as Value) : value;
}

/** Adds fields, given as `"name":value`, to the JSON text of an object that has some already. */
export function appendFields(objectJson: string, fields: string): string {
  return `${objectJson.slice(0, objectJson.lastIndexOf('}'))},${fields}}`;
}

/** Looks before parsing, since whatever walks the value later would run out of stack. */
export function isTooDeep(text: string): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Gives the value, or the `ApiError` that says why there is none. */
export function parseBody(bytes: Buffer, parse: (text: string) => unknown): unknown {
  if (bytes.length === 0) return undefined;
  try {
    const text = utf8.decode(bytes);
    if (!isTooDeep(text)) return parse(text);
  } catch (error) {
    // Some of the parser's messages quote the text, which may hold a password.
    const cause =
      error instanceof SyntaxError ? error.message.replace(/, (\.\.\.)?".*/s, '') : 'it is not UTF-8';
    return new ApiError('INVALID_PARAM', `The body is not valid JSON: ${cause}.`);
  }
  return new ApiError(
    'INVALID_PARAM',
    `The body is nested more than ${MAX_JSON_DEPTH} levels deep. Flatten it.`,
  );
}
