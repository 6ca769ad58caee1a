import * as fs from 'node:fs';
import { join } from 'node:path';
import { defer, scratchFolder } from '#testing/harness';
import { Program } from '../support/programs.js';
import { isRunning, MACHINE_PATH } from './support.js';

/** A user's account, with a space in its path and only the machine's own Node. `launcher` starts its shells. */
export function createMachine(launcher: string[] = []) {
  const home = join(scratchFolder(), 'my home');
  fs.mkdirSync(home);
  const path = (name: string) => join(home, '.gatehouse', name);
  const read = (name: string) => fs.readFileSync(path(name), 'utf8');
  const pid = () => Number(read('agent.pid'));
  defer(() => fs.existsSync(path('agent.pid')) && isRunning(pid()) && process.kill(pid(), 'SIGKILL'));
  const shell = (line: string, env = {}) => {
    const [command, ...args] = [...launcher, 'sh', '-c', line];
    return new Program(command, args, { cwd: home, env: { HOME: home, PATH: MACHINE_PATH, ...env } });
  };
  return { home, path, read, pid, shell, releases: () => fs.readdirSync(path('lib')) };
}

export const withoutKey = ({ installCommand, key }) => installCommand.replace(`"${key}"`, '');
