import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expandVariables, programFolder, type Section } from '#agent/config';

/** One item of `plugins` in agent.yaml. */
export interface Entry {
  /** Its place in the list. */
  index: number;
  /** The path as the owner wrote it. */
  written: string;
  /** Absolute. Empty if the item names no file. */
  path: string;
  /** With their `${VAR}` unexpanded. */
  settings: Record<string, string>;
  python?: string;
  writtenPython?: string;
  /** A mistake in the item itself, with its file and line. */
  problem?: string;
}

const FIELDS = ['path', 'settings', 'python'];

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isEmpty = (value: unknown): boolean =>
  value == null || (typeof value === 'string' && ['', '~', 'null'].includes(value.trim()));

export const shippedFolder = (): string => join(programFolder(), 'plugins');

/** A bare name stands for a plugin that comes with the agent, and so is upgraded with it. */
export function shippedPlugin(name: string): string | undefined {
  if (!/^[\w-]+$/.test(name)) return undefined;
  const path = join(shippedFolder(), `${name.toLowerCase()}.mst`);
  return existsSync(path) ? path : undefined;
}

/** For a file whose manifest cannot be read. `install` and `pack` name a file after its plugin. */
export const guessName = ({ path, index }: Entry): string =>
  basename(path)
    .toLowerCase()
    .replace(/\.mst$/, '')
    .replace(/[^\w.-]/g, '_')
    .slice(0, 64) || `item ${index + 1}`;

/** A lone item counts as a list of one. */
export function itemsOf({ value }: Section): unknown[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function readEntries(section: Section): Entry[] {
  const entries = itemsOf(section).flatMap((item, index) =>
    isEmpty(item) ? [] : readEntry(section, item, index),
  );
  for (const entry of entries) {
    if (entries.find(({ path }) => path === entry.path) !== entry)
      entry.problem ??= section.describe([entry.index], `${entry.written} is listed twice. Keep one.`);
  }
  return entries;
}

function readEntry(section: Section, item: unknown, index: number): Entry {
  const entry: Entry = { index, written: '', path: '', settings: {} };
  const fail = (message: string, ...at: string[]): Entry => ({
    ...entry,
    problem: section.describe([index, ...at], message),
  });
  const fields = isMap(item) ? item : { path: item };
  const { path, settings, python } = fields;
  if (typeof path !== 'string' || isEmpty(path))
    return fail('a plugin is the path of a .mst file, or { path: ..., settings: ... }.');
  entry.written = path.trim();
  try {
    entry.path = shippedPlugin(entry.written) ?? section.resolvePath(expandVariables(entry.written));
    if (typeof python === 'string' && !isEmpty(python)) {
      entry.writtenPython = python.trim();
      const program = expandVariables(entry.writtenPython);
      entry.python = program.includes('/') ? section.resolvePath(program) : program;
    }
  } catch (error) {
    return fail((error as Error).message);
  }
  const unknown = Object.keys(fields).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined)
    return fail(`a plugin has no field "${unknown.slice(0, 80)}". It has: ${FIELDS.join(', ')}.`, unknown);
  if (!isEmpty(python) && !entry.python) return fail('python must be a program or its path.', 'python');
  if (isEmpty(settings)) return entry;
  if (!isMap(settings)) return fail('settings must hold "name: value" lines.', 'settings');
  for (const [name, value] of Object.entries(settings)) {
    if (typeof value !== 'string' && value !== null)
      return fail(`setting ${name} must be text. Put it in quotes.`, 'settings', name);
    entry.settings[name] = value ?? '';
  }
  return entry;
}
