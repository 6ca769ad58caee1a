import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { attempt } from '#agent/access';
import { DEFAULT_CONFIG_FILE } from '#agent/config';
import { buildEnvironment, findProgram } from '#agent/processes';
import { idOf, isDefault } from '../agent-files.js';
import type { Service } from './definition.js';
import { launchdService } from './launchd.js';
import { systemdService } from './systemd.js';

export type { Service };

/** One spelling for the default file, so that its service is found under any. */
export const servedFile = (configFile: string): string =>
  isDefault(configFile) ? DEFAULT_CONFIG_FILE : configFile;

/** Undefined on a machine with neither manager. */
export function serviceFor(configFile: string): Service | undefined {
  const home = homedir();
  const owner = {
    configFile: servedFile(configFile),
    id: idOf(configFile),
    home,
    uid: process.getuid?.() ?? -1,
  };
  const environment = buildEnvironment(home, []);
  if (findProgram('launchctl', environment)) return launchdService(owner);
  return findProgram('systemctl', environment) ? systemdService(owner) : undefined;
}

/** A service of the same name that someone wrote by hand, or that serves another home folder, is not ours to touch. */
export function installedService(configFile: string): Service | undefined {
  const service = serviceFor(configFile);
  const text = (service && attempt(() => readFileSync(service.file, 'utf8'))) ?? '';
  const isOurs =
    text.includes('--started-by') && (!isDefault(configFile) || text.includes(service?.configArgument ?? ''));
  return isOurs ? service : undefined;
}
