import { posix } from 'node:path';
import * as z from 'zod';
import { ConfigError, emptyAs, SettingsFile, text, toggle } from '#agent/config';
import { BINDING_FIELDS } from '#common/contracts';
import { settingSchema } from './settings.js';

export const MANIFEST_FILE = 'plugin.yaml';

/** Moves when an older agent could no longer run a plugin rightly. */
export const FORMAT = 1;

export const PLUGIN_NAME = /^[a-z][a-z0-9_-]{0,39}$/;

/** A dimension is a field of a binding, beside these. */
const RESERVED = [...BINDING_FIELDS, 'tools', 'constructor'];

/** The server ends the whole link over an offer with a NUL or half a character, which YAML's escapes can write. */
const shownText = (length: number): z.ZodString =>
  text
    .max(length, `is longer than ${length} characters`)
    .refine((value) => !value.includes('\0') && value.isWellFormed(), 'must be plain text');

const description = z.preprocess(emptyAs(''), shownText(1000));

const key = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,31}$/, 'must be up to 32 small letters, digits and _, starting with a letter');

/** A map from names to their details, in which `name: some words` is short for a description alone. */
function declarations<Details extends z.ZodType>(
  details: Details,
  names = key,
): z.ZodType<Record<string, z.output<Details>>> {
  const entry = z.preprocess(
    (value) => (typeof value === 'object' ? (value ?? {}) : { description: value }),
    details,
  );
  return z.preprocess(
    emptyAs({}),
    z
      .record(names, entry, { error: 'must hold "name: description" lines' })
      .refine((map) => Object.keys(map).length <= 24, 'has more than 24 entries'),
  );
}

const schema = z.strictObject({
  format: z.unknown().optional(),
  name: text
    .toLowerCase()
    .regex(PLUGIN_NAME, 'must be up to 40 letters, digits, - and _, starting with a letter'),
  version: text.regex(/^\w[\w.+-]{0,63}$/, 'must be a version, such as 1.0.0'),
  description,
  main: z.preprocess(
    emptyAs('index.ts'),
    text
      .transform((path) => posix.normalize(path.replaceAll('\\', '/')))
      .refine((path) => !/^(\/|\.\.\/)/.test(path), "must lie in the plugin's folder")
      .refine((path) => /\.(m?[jt]s|py)$/.test(path), 'must be a .ts, .mts, .js, .mjs or .py file'),
  ),
  tools: z.preprocess(
    emptyAs(undefined),
    z
      .array(text, { error: 'must be a list of names. Or remove it, and "plugin pack" fills it in' })
      .transform((names) => names.filter(Boolean))
      .optional(),
  ),
  settings: declarations(settingSchema(description)),
  credentials: declarations(z.strictObject({ description, required: toggle.default(true) })),
  dimensions: declarations(
    z.strictObject({ description, example: shownText(256).optional() }),
    key.refine((name) => !RESERVED.includes(name), 'is a field of every binding. Choose another name'),
  ),
});

export type Manifest = Omit<z.infer<typeof schema>, 'format'>;

function manifestFile(name: string, bytes: Uint8Array): SettingsFile {
  let yaml: string;
  try {
    yaml = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new ConfigError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
  return new SettingsFile(name, yaml);
}

/** `name` is for messages. */
export function parseManifest(name: string, bytes: Uint8Array): Manifest {
  const file = manifestFile(name, bytes);
  const values = file.values() as { format?: unknown };
  // Before all else, since a later format may have fields that are unknown here.
  const given = text.safeParse(emptyAs(String(FORMAT))(values.format)).data;
  if (Number(given) !== FORMAT) {
    const remedy = Number(given) > FORMAT ? 'Upgrade the agent.' : `Write "format: ${FORMAT}".`;
    const message = `this agent reads plugins of format ${FORMAT} only. ${remedy}`;
    throw new ConfigError(file.describe({ path: ['format'], message }));
  }
  const parsed = schema.safeParse(values, { reportInput: true });
  if (parsed.success) {
    const { format, ...manifest } = parsed.data;
    return manifest;
  }
  // A misspelt name also leaves the right one missing, which is only its symptom.
  const unknown = parsed.error.issues.filter((issue) => issue.code === 'unrecognized_keys');
  const issues = (unknown.length > 0 ? unknown : parsed.error.issues).slice(0, 20);
  throw new ConfigError(issues.map((issue) => explain(file, issue)).join('\n'));
}

function explain(file: SettingsFile, issue: z.core.$ZodIssue): string {
  const { path } = issue;
  const name = path.map(String).join('.') || 'the file';
  if (issue.code === 'unrecognized_keys') {
    const [field = ''] = issue.keys;
    const known = path.length === 0 ? ` The fields are: ${Object.keys(schema.shape).join(', ')}.` : '';
    const message = `"${field.slice(0, 80)}" is not a field of ${path.length === 0 ? 'a manifest' : name}.${known}`;
    return file.describe({ path: [...path, field], message });
  }
  let cause = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
  if (issue.code === 'invalid_type' && issue.input === undefined) cause = 'is missing';
  else if (issue.code === 'invalid_type' && issue.expected === 'object')
    cause = 'must hold "name: value" lines, with a space after each colon';
  return file.describe({ path, message: `${name} ${cause ?? ''}.` });
}

/** The manifest as it is packed: the author's own, with what `pack` can work out. */
export function completeManifest(bytes: Uint8Array, tools: string[]): Buffer {
  const { document } = manifestFile(MANIFEST_FILE, bytes);
  document.set('format', String(FORMAT));
  document.set('tools', document.createNode(tools));
  return Buffer.from(document.toString({ lineWidth: 0 }));
}
