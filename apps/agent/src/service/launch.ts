import { homedir } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { ConfigError, lastingProgram } from '#agent/config';
import { buildEnvironment, findProgram, pathEntries } from '#agent/processes';
import { isSameFile, logFileOf } from '../agent-files.js';
import { STOP_LIMIT_MS } from '../start.js';
import type { Launch, Service } from './definition.js';
import { servedFile } from './service.js';

/** No secrets, and each changes where the agent finds or protects something. */
const CARRIED = /^(?:LANG|LC_[A-Z]+|TZ|XDG_(?:CONFIG|DATA)_HOME|NODE_EXTRA_CA_CERTS)$/;

/** How a service starts the agent, so that it finds what it would find from this shell. */
export function launchOf(configFile: string, { manager }: Pick<Service, 'manager'>): Launch {
  const carried = Object.entries(process.env as Record<string, string>).filter(([name]) =>
    CARRIED.test(name),
  );
  const environment = { ...Object.fromEntries(carried), HOME: homedir(), PATH: servicePath() };
  // Node is looked up at each start, since its real path holds a version that the next upgrade removes.
  const argv = [
    '/usr/bin/env',
    'node',
    lastingProgram(),
    'start',
    '--started-by',
    manager,
    '-c',
    servedFile(configFile),
  ];
  const unfit = [...argv, ...Object.values(environment)].find((text) => /\p{Cc}/u.test(text));
  if (unfit)
    throw new ConfigError(`A service cannot hold the control character in ${JSON.stringify(unfit)}.`);
  return { argv, environment, logFile: logFileOf(configFile), stopSeconds: STOP_LIMIT_MS / 1000 };
}

function servicePath(): string {
  const environment = buildEnvironment(homedir(), []);
  const folders = pathEntries(environment);
  const own = dirname(process.execPath);
  const isFound = isSameFile(findProgram('node', environment) ?? '', process.execPath);
  // Last even so, since some version managers put a folder on PATH that ends with the shell.
  return [...new Set(isFound ? [...folders, own] : [own, ...folders])].join(delimiter);
}
