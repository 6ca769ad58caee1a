import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import * as z from 'zod';
import type { Machine } from '#agent/access';
import { ConfigError, emptyAs, expandVariables, type Section, text } from '#agent/config';
import { buildEnvironment, isProgram } from '#agent/processes';

/** One item under `tools`. Plain data. */
export interface Entry {
  /** As the owner wrote it. */
  label: string;
  path: string;
  python?: string;
  env: Record<string, string>;
  secrets: string[];
  memoryMb?: number;
}

export interface Mistake {
  name: string;
  reason: string;
}

const FIELDS = 'path, python, env and memory_limit_mb';
const SECRET_NAME = /token|secret|passw|credential|key$/i;

const entrySchema = z.strictObject(
  {
    path: z.string({ error: 'must name a file or folder' }).trim().min(1, 'must name a file or folder'),
    python: z.preprocess(emptyAs(''), text),
    env: z.preprocess(
      emptyAs({}),
      z.record(
        z.string().regex(/^[A-Za-z_]\w*$/),
        z.string({ error: 'must be text' }).regex(/^[^\0]*$/, 'holds a NUL'),
        {
          error: 'must be a map from the names of variables to their values',
        },
      ),
    ),
    memory_limit_mb: z.preprocess(
      emptyAs(undefined),
      text
        .regex(/^[1-9]\d{1,6}$/, 'must be a whole number, 10 or more')
        .transform(Number)
        .optional(),
    ),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has no setting "${issue.keys.join('", "')}". It takes ${FIELDS}`
        : `must be a path, or a map of ${FIELDS}`,
  },
);

/** `python` is a program on PATH, the path of one, or a virtual environment, which is then activated. */
function interpreter(written: string, section: Section, machine: Machine): Pick<Entry, 'python' | 'env'> {
  const path = section.resolvePath(written);
  const isNamedLikeProgram = /^(?:python|pypy)[\d.t]*$/.test(basename(path));
  const program = join(path, 'bin', 'python');
  if (!existsSync(program)) {
    if (isNamedLikeProgram && !written.includes('/')) return { python: written, env: {} };
    if (isNamedLikeProgram || isProgram(path)) return { python: path, env: {} };
  }
  const { PATH = '' } = buildEnvironment(machine.settings.host.home, []);
  return { python: program, env: { VIRTUAL_ENV: path, PATH: join(path, 'bin') + delimiter + PATH } };
}

function readEntry(item: unknown, at: PropertyKey[], section: Section, machine: Machine): Entry | Mistake {
  const mistake = (path: PropertyKey[], message: string): Mistake => ({
    name: typeof at[0] === 'number' ? `tools, entry ${at[0] + 1}` : 'tools',
    reason: section.describe([...at, ...path], message),
  });
  const { data, error } = entrySchema.safeParse(typeof item === 'string' ? { path: item } : item);
  if (error) {
    const { path = [], message = '' } = error.issues[0] ?? {};
    return mistake(path, `${path.join('.') || 'An entry under tools'} ${message}.`);
  }
  try {
    const python = data.python ? interpreter(expandVariables(data.python), section, machine) : { env: {} };
    const secrets = new Set<string>();
    const env = Object.entries(data.env).map(([name, written]): [string, string] => {
      const value = expandVariables(written, secrets);
      if (SECRET_NAME.test(name)) secrets.add(value);
      return [name, value];
    });
    // Any child is told these, and results are full of them.
    for (const value of Object.values(buildEnvironment(machine.settings.host.home, [])))
      secrets.delete(value);
    return {
      ...python,
      label: data.path,
      path: section.resolvePath(expandVariables(data.path)),
      env: { ...python.env, ...Object.fromEntries(env) },
      secrets: [...secrets],
      memoryMb: data.memory_limit_mb,
    };
  } catch (problem) {
    if (!(problem instanceof ConfigError)) throw problem;
    return mistake([], `In ${data.path}, ${problem.message}`);
  }
}

/** `tools` is a list, or its one item. */
export function readEntries(section: Section, machine: Machine): (Entry | Mistake)[] {
  const { value } = section;
  return (Array.isArray(value) ? value : [value]).flatMap((item: unknown, index) =>
    emptyAs(undefined)(typeof item === 'string' ? item.trim() : item) === undefined
      ? []
      : readEntry(item, Array.isArray(value) ? [index] : [], section, machine),
  );
}
