import { readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CONFIG_FILE, isFromInstaller, programFolder, RELEASES_DIR } from '#agent/config';
import { findProcess } from './background.js';
import { findRunning, runningAgents } from './run-record.js';

const INSTALL_LIMIT_MS = 3_600_000;

/** What the installer makes: a release's folder, its own work folder, and the loose files of version 0.1. */
const RELEASE = /^\d+\.\d+\.\d+\S*-\w{6}$/;
const WORK_FOLDER = /^install\.\w{6}$/;
const LOOSE_FILES = ['gatehouse-agent.mjs', 'parts', 'package.json', 'LICENSE', 'THIRD-PARTY-LICENSES'];

/** Removes the installer's earlier releases, except those from which a running agent may still load a part. */
export function removeUnusedReleases(): void {
  if (!isFromInstaller()) return;
  const inUse = [programFolder(), ...runningAgents().map((agent) => agent.programFolder)];
  // Version 0.1 keeps no record, and only it runs from the loose files.
  const isLooseInUse = !findRunning(DEFAULT_CONFIG_FILE) && findProcess(DEFAULT_CONFIG_FILE) !== undefined;
  const folder = realpathSync(RELEASES_DIR);
  const isUnused = (name: string): boolean => {
    const path = join(folder, name);
    if (WORK_FOLDER.test(name)) return Date.now() - statSync(path).mtimeMs > INSTALL_LIMIT_MS;
    if (LOOSE_FILES.includes(name)) return !isLooseInUse;
    return RELEASE.test(name) && !inUse.includes(path);
  };
  for (const name of readdirSync(folder).filter(isUnused))
    rmSync(join(folder, name), { recursive: true, force: true });
}
