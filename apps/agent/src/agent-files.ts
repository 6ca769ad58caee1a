import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '#agent/access';
import { AGENT_DIR, DEFAULT_CONFIG_FILE } from '#agent/config';

// An agent is known by its settings file, so that several can share a machine and a user.

const real = (path: string): string => attempt(() => realpathSync(path)) ?? path;
const withoutExtension = (path: string): string => path.replace(/\.(?:ya?ml|json)$/i, '');

export const isSameFile = (a: string, b: string): boolean => real(a) === real(b);
export const isDefault = (configFile: string): boolean => isSameFile(configFile, DEFAULT_CONFIG_FILE);

/** `agent` for the default file. Fit for the name of a file or a service. */
export function idOf(configFile: string): string {
  if (isDefault(configFile)) return 'agent';
  // Not the file's own real path, which changes at each save where a tool manages it through a link.
  const place = join(real(dirname(configFile)), basename(configFile));
  const name = withoutExtension(basename(place)).replace(/\W+/g, '-').slice(0, 32);
  return `agent-${name}-${createHash('sha256').update(place).digest('hex').slice(0, 8)}`;
}

export const logFileOf = (configFile: string): string => join(AGENT_DIR, `${idOf(configFile)}.log`);
export const pidFileOf = (configFile: string): string => join(AGENT_DIR, `${idOf(configFile)}.pid`);
export const envFileOf = (configFile: string): string => `${withoutExtension(configFile)}.env`;

export const shellWord = (text: string): string =>
  /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A command line to suggest, which acts on this agent. */
export function commandFor(configFile: string, words: string): string {
  return `gatehouse-agent ${words}${isDefault(configFile) ? '' : ` -c ${shellWord(configFile)}`}`;
}
