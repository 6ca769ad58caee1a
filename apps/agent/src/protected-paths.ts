import { isAbsolute } from 'node:path';
import { AGENT_DIR, backupOf, programFolder } from '#agent/config';
import { CLI_CONFIG_DIR, defaultDataDir, SYSTEM_DATA_DIR, USER_DATA_DIR } from '#host/locations';
import { envFileOf } from './agent-files.js';

/** What no binding can grant. */
export class ProtectedPaths {
  /** A new array only when the list changes, so that what is derived from it can be cached. */
  hidden: string[];
  readonly readOnly = [programFolder()];

  constructor(configFile: string) {
    const serverFolders = [SYSTEM_DATA_DIR, USER_DATA_DIR, defaultDataDir(), CLI_CONFIG_DIR];
    this.hidden = [
      ...new Set([AGENT_DIR, configFile, backupOf(configFile), envFileOf(configFile), ...serverFolders]),
    ];
  }

  /** The list only grows: a server that has moved may have left its data behind. */
  hide(paths: readonly string[]): void {
    const added = paths.filter((path) => isAbsolute(path) && !this.hidden.includes(path));
    if (added.length > 0) this.hidden = [...this.hidden, ...added];
  }
}
