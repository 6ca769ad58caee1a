import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { backupOf, ConfigError, DEFAULT_CONFIG_FILE, saveConfig } from '#agent/config';
import { restartAgent } from './background.js';
import { EXIT } from './exit-codes.js';
import { removeUnusedReleases } from './releases.js';
import { print, printError } from './terminal.js';

export interface SetupOptions {
  url?: string;
  name?: string;
  fingerprint?: string;
  allowPlainHttp?: boolean;
  caFile?: string;
  start: boolean;
}

/** The installer's second half. Gives the exit code. */
export async function setup({
  url,
  name,
  fingerprint,
  allowPlainHttp,
  caFile,
  start,
}: SetupOptions): Promise<number> {
  const file = DEFAULT_CONFIG_FILE;
  const key = process.env['GATEHOUSE_AGENT_KEY']?.trim() || undefined;
  if (!existsSync(file) && !(url && key))
    throw new ConfigError('The first set-up needs --url, and the key in GATEHOUSE_AGENT_KEY.');

  const { outcome, plainHttp, unpinned } = saveConfig(file, {
    url,
    key,
    name,
    fingerprint: fingerprint === 'none' ? null : fingerprint,
    allowPlainHttp,
    caFile: caFile && resolve(caFile),
  });
  if (outcome === 'created') print(`Wrote ${file}`);
  else if (outcome === 'changed') print(`Updated ${file}. The previous version is ${backupOf(file)}`);
  else print(`Kept ${file}`);
  if (unpinned) print("The earlier server's fingerprint is no longer pinned.");
  if (plainHttp)
    printError(
      'Warning: the URL is plain http, so agent.yaml has "allow_plain_http: true". ' +
        'Anyone on the network path can read the key and send commands. Use https where you can.',
    );
  const exitCode = start ? await restartAgent(file) : EXIT.ok;
  removeUnusedReleases();
  return exitCode;
}
