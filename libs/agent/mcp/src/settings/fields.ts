import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { emptyAs, text, toggle } from '#agent/config';

const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  z.preprocess(emptyAs(undefined), schema.optional());

/** Spaces around an argument or a variable may be meant. */
const exactText = z.string({ error: 'must be text. Put it in quotes if it holds a colon, bracket or brace' });
const textMap = z.record(z.string(), exactText, { error: 'must hold "name: value" lines' });
const amount = (unit: string): z.ZodType<number> =>
  text
    .regex(/^\d+(?:\.\d+)?$/, `must be a number of ${unit}`)
    .transform(Number)
    .refine((value) => value > 0, 'must be more than 0. Remove the line for the default');

/** One pattern, or a list of them. */
const globs = z
  .preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(text, { error: 'must be a list of tool names, such as [read_*, search]' }),
  )
  .transform((list) => list.filter(Boolean))
  .refine(
    (list) => !list.some((pattern) => pattern.includes(',')),
    'holds a comma. Write a list, such as [read_*, search]',
  );

const TRANSPORTS: Record<string, 'stdio' | 'http' | 'sse' | undefined> = {
  stdio: 'stdio',
  local: 'stdio',
  http: 'http',
  streamablehttp: 'http',
  remote: 'http',
  sse: 'sse',
};
const transport = text
  .transform((written) => TRANSPORTS[plain(written)])
  .pipe(z.enum(['stdio', 'http', 'sse'], { error: 'must be stdio, http or sse' }));

export const toolFields = { include: optional(globs), exclude: optional(globs), idempotent: optional(globs) };

export const serverFields = {
  name: optional(text),
  command: optional(text),
  args: optional(z.array(exactText, { error: 'must be a list, such as [-y, some-package]' })),
  env: optional(textMap),
  env_file: optional(text),
  cwd: z.preprocess((value) => (value === 'null' ? undefined : value), text.optional()),
  url: optional(text),
  headers: optional(textMap),
  ca_file: optional(text),
  transport: optional(transport),
  enabled: optional(toggle),
  disabled: optional(toggle),
  connect_timeout: optional(amount('seconds')),
  timeout: optional(amount('seconds')),
  memory_limit_mb: optional(amount('megabytes')),
  ...toolFields,
};

export const serverSchema = z.object(serverFields);
export type Fields = z.infer<typeof serverSchema>;
export type Field = keyof Fields;

/** Names are compared without their case and separators, so that `envFile` is `env_file`. */
export const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** What other programs call our fields. */
const SYNONYMS: Record<string, Field> = {
  cmd: 'command',
  arguments: 'args',
  type: 'transport',
  transportType: 'transport',
  httpUrl: 'url',
  serverUrl: 'url',
  http_headers: 'headers',
  environment: 'env',
  startup_timeout_sec: 'connect_timeout',
  tool_timeout_sec: 'timeout',
  includeTools: 'include',
  enabled_tools: 'include',
  excludeTools: 'exclude',
  disabledTools: 'exclude',
};

/** Other programs' settings that mean nothing here, and whose loss allows nothing. */
const IGNORED = new Set(
  `$schema description title version gallery dev source trust autoApprove alwaysAllow alwaysLoad sampling elicitation
  supports_parallel_tool_calls keepalive_interval idle_timeout_seconds max_lifetime_seconds skip_preflight
  resources prompts`
    .split(/\s+/)
    .map(plain),
);

const NAMES = [...Object.keys(serverFields), ...Object.keys(SYNONYMS)];
const FIELD_BY_NAME = new Map(NAMES.map((name) => [plain(name), SYNONYMS[name] ?? (name as Field)]));

export const fieldNamed = (name: string): Field | undefined => FIELD_BY_NAME.get(plain(name));
export const isIgnored = (name: string): boolean => IGNORED.has(plain(name));

const lettersOf = (name: string): string => plain(name).split('').sort().join('');

/** The name that was probably meant. */
export function nearestName(name: string): string | undefined {
  const gap = (candidate: string): number => distance(plain(name), plain(candidate));
  const [nearest = ''] = [...NAMES, 'tools'].sort((a, b) => gap(a) - gap(b));
  const slips = nearest.length <= 4 ? 1 : Math.max(2, nearest.length / 4);
  if (gap(nearest) <= slips || lettersOf(name) === lettersOf(nearest)) return nearest;
  // Whatever it is, it was probably meant to hide some.
  if (/tools/i.test(name)) return 'tools';
  return name.length < 4 ? undefined : NAMES.find((known) => plain(known).startsWith(plain(name)));
}
