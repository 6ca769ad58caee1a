import { appendFileSync, chmodSync, existsSync, readFileSync } from 'node:fs';
import { type AgentConfig, variablesIn } from '#agent/config';
import { envFileOf } from '../agent-files.js';
import { envLine, readEnvFile } from '../env-file.js';

const FOR_THE_WAY = /^(?:(?:https?|all|no)_proxy|DOCKER_HOST|DOCKER_CONTEXT|CONTAINER_HOST)$/i;

/** The service's definition sets the first two, and the agent itself the others. */
const ALWAYS_SET = [
  'HOME',
  'PATH',
  'userHome',
  'workspaceFolder',
  'workspaceFolderBasename',
  'pathSeparator',
];

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  const isOff = (value as { enabled?: unknown } | undefined)?.enabled === 'false';
  return typeof value === 'object' && value && !isOff ? Object.values(value).flatMap(textsIn) : [];
}

/** What the agent would take from this shell, or needs from somewhere, and a service does not get. */
export function variablesLackedByService(configFile: string, config: AgentConfig): string[] {
  const texts = Object.values(config.sections).flatMap(({ value }) => textsIn(value));
  const isSet = (name: string): boolean => Boolean(process.env[name]);
  const wanted = [
    // With this shell's variables out of sight, a fallback would quietly take the place of one.
    ...texts.flatMap((text) =>
      variablesIn(text)
        .filter(({ name, hasFallback }) => !hasFallback || isSet(name))
        .map(({ name }) => name),
    ),
    ...config.passEnv.filter(isSet),
    ...Object.keys(process.env).filter((name) => FOR_THE_WAY.test(name) && isSet(name)),
  ];
  const given = [...ALWAYS_SET, ...Object.keys(readEnvFile(configFile))];
  return [...new Set(wanted)].filter((name) => !given.includes(name));
}

/** Copies them from this shell to the environment file. Gives the names that it copied. */
export function saveVariables(configFile: string, names: string[]): string[] {
  const lines = new Map<string, string>();
  for (const name of names) {
    const value = process.env[name];
    const line = value === undefined ? undefined : envLine(name, value);
    if (line) lines.set(name, `${line}\n`);
  }
  if (lines.size === 0) return [];
  const file = envFileOf(configFile);
  const before = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  if (before !== undefined) chmodSync(file, 0o600);
  const gap = before && !before.endsWith('\n') ? '\n' : '';
  appendFileSync(file, gap + [...lines.values()].join(''), { mode: 0o600 });
  return [...lines.keys()];
}
