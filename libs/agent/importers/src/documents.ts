import { statSync } from 'node:fs';
import JSON5 from 'json5';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { attempt } from '#agent/access';
import { readText } from '#agent/config';

export type Fields = Record<string, unknown>;

/** Claude Code keeps its history in the same file as its servers. */
const MAX_BYTES = 64 * 1024 * 1024;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const FORMATS: Record<string, (text: string) => unknown> = {
  // The editors allow comments and final commas. JSON5 is far slower, so it comes second.
  JSON: (text) => attempt((): unknown => JSON.parse(text)) ?? JSON5.parse<unknown>(text),
  TOML: (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }),
  YAML: (text): unknown => parseYaml(text, { schema: 'failsafe', merge: true, logLevel: 'error' }),
};

/** Undefined if there is no such file. An error gives the line, and never its text, which may hold a secret. */
export function readDocument(file: string): Fields | undefined {
  const stats = attempt(() => statSync(file));
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error(`${file} is not a file of 64 MiB or less.`);
  const text = readText(file).replace(/\r\n?/g, '\n');
  if (text.trim() === '') return {};
  const format = file.endsWith('.toml') ? 'TOML' : /\.ya?ml$/.test(file) ? 'YAML' : 'JSON';
  let document;
  try {
    document = FORMATS[format]?.(text) ?? {};
  } catch (error) {
    const place = error as { lineNumber?: number; line?: number; linePos?: { line: number }[] };
    const line = place.lineNumber ?? place.line ?? place.linePos?.[0]?.line;
    // eslint-disable-next-line preserve-caught-error -- the parser's message quotes the file
    throw new Error(`${file}${line ? `, line ${line}` : ''}: this is not valid ${format}.`);
  }
  if (!isFields(document)) throw new Error(`${file} does not hold named settings.`);
  return document;
}
