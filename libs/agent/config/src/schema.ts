import * as z from 'zod';
import { FINGERPRINT_RULE, parseFingerprint } from '#host/pinning';
import { serverUrl } from './server-url.js';

// The file is read with YAML's failsafe schema, in which every scalar is text. So `~` is the home folder and `true`
// can be a command, and it falls to these schemas to say what is a switch and what is empty.

const isEmpty = (value: unknown): boolean => value === undefined || value === '' || value === 'null';
export const emptyAs = (fallback: unknown) => (value: unknown) =>
  isEmpty(value) || value === '~' ? fallback : value;

export const toggle = z
  .string({ error: 'must be true or false' })
  .trim()
  .pipe(z.stringbool({ error: 'must be true or false' }));

export const text = z
  .string({ error: 'must be text. Put it in quotes if it holds a colon, bracket or brace' })
  .trim();

/** `paths:` with nothing after it could mean no limit or no path, so it must be said which. */
const patterns = z
  .array(text, { error: 'must be a list. Write [] to allow nothing, or remove the line to set no limit' })
  .optional();

const variableName = text.regex(
  /^([A-Za-z_]\w*)?$/,
  'must be the name of a variable, with no value and no $',
);

export const agentKey = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^ak_[0-9a-f]{48}$/, 'must be ak_ and 48 hex digits, as shown when the agent was created');

export const displayName = text
  .max(64, 'must have 64 characters at most')
  .regex(/^\P{Cc}*$/u, 'must be one line, with no control characters');

export const fingerprint = text
  .refine((written) => parseFingerprint(written), FINGERPRINT_RULE)
  .transform(parseFingerprint);

const builtins = {
  system_info: toggle.default(true),
  file_ops: toggle.default(true),
  shell_exec: toggle.default(true),
  sandbox: toggle.default(true),
  browser: toggle.default(true),
};

const policy = { tools: patterns, paths: patterns, commands: patterns, images: patterns, hosts: patterns };

/** Accepted so that one file can serve later versions too. */
export const UNSERVED = ['mesh'] as const;

const settings = {
  platform_url: serverUrl,
  agent_key: agentKey,
  name: z.preprocess(emptyAs(undefined), displayName.optional()),
  fingerprint: z.preprocess(emptyAs(undefined), fingerprint.optional()),
  builtins: z.preprocess(emptyAs({}), z.strictObject(builtins)),
  policy: z.preprocess(emptyAs({}), z.strictObject(policy)),
  waive_confinement: toggle.default(false),
  pass_env: z.preprocess(
    emptyAs([]),
    z.array(variableName, { error: 'must be a list, such as [NPM_TOKEN]' }),
  ),
  ca_file: z.preprocess(emptyAs(''), text),
  allow_plain_http: toggle.default(false),
  // Each source reads its own section, so that a mistake in one stops no other.
  mcp_servers: z.unknown().optional(),
  mcpServers: z.unknown().optional(),
  tools: z.unknown().optional(),
  plugins: z.unknown().optional(),
  containers: z.unknown().optional(),
  browser: z.unknown().optional(),
  mesh: z.unknown().optional(),
};

export const settingsSchema = z.strictObject(settings);
export type Settings = z.infer<typeof settingsSchema>;

/** The names that each section takes. The top level is ''. */
export const SECTIONS: Record<string, string[]> = {
  '': Object.keys(settings),
  builtins: Object.keys(builtins),
  policy: Object.keys(policy),
};
