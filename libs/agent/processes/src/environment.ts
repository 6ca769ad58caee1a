import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { attempt } from '#agent/access';

export type Environment = Record<string, string>;

const INHERITED = /^(?:USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|TMPDIR)$/;
const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';

/** Built up from nothing, so that no secret of the agent's reaches a command by default. */
export function buildEnvironment(home: string, passEnv: readonly string[]): Environment {
  const environment: Environment = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && (INHERITED.test(name) || passEnv.includes(name))) environment[name] = value;
  }
  // A relative entry would let a file in the working folder pass for an allowed program.
  const path = (process.env['PATH'] ?? '').split(delimiter).filter((entry) => isAbsolute(entry));
  return { ...environment, HOME: home, PATH: path.join(delimiter) || DEFAULT_PATH };
}

export const pathEntries = (environment: Environment): string[] =>
  (environment['PATH'] ?? '').split(delimiter);

export const isProgram = (path: string): boolean =>
  attempt(() => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  }) ?? false;

export function findProgram(name: string, environment: Environment): string | undefined {
  return pathEntries(environment)
    .map((folder) => join(folder, name))
    .find(isProgram);
}
