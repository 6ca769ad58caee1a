import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** The agent's own folder. */
export const AGENT_DIR = join(homedir(), '.gatehouse');

export const DEFAULT_CONFIG_FILE = join(AGENT_DIR, 'agent.yaml');

/** The installer puts each release in a folder of its own here, and points `INSTALLED_PROGRAM` at the latest. */
export const RELEASES_DIR = join(AGENT_DIR, 'lib');

export const INSTALLED_PROGRAM = join(AGENT_DIR, 'bin', 'gatehouse-agent');

export function backupOf(configFile: string): string {
  return `${configFile}.bak`;
}

let program: string | undefined;

/** The file that this process was started from. It is looked up once, since an upgrade moves the link that led to it. */
export function ownProgram(): string {
  return (program ??= realpathSync(process.argv[1] ?? ''));
}

/** All of the agent's code: the program, the parts that it loads on demand, and what runs in its children. */
export function programFolder(): string {
  return dirname(ownProgram());
}

/** False for an agent from npm or from a checkout. */
export function isFromInstaller(): boolean {
  return existsSync(RELEASES_DIR) && dirname(programFolder()) === realpathSync(RELEASES_DIR);
}

/** What a service must run. An upgrade by the installer removes `ownProgram()`, whereas this path lasts. */
export function lastingProgram(): string {
  return isFromInstaller() ? INSTALLED_PROGRAM : ownProgram();
}
