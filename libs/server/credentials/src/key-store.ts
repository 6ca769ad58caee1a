import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StartError } from '#server/core';
import { CredentialKey } from './credential-key.js';

export const KEY_SETTING = 'GATEHOUSE_CREDENTIAL_KEY';

/** Where the keys are kept: the setting, or else a file. The first seals, and the others only open. */
export class KeyStore {
  readonly file: string;
  readonly source: 'file' | 'setting';
  /** A server that gets its signing key from a setting may have no lasting data folder, so none is made there. */
  readonly canMakeKey: boolean;
  private readonly setting: string | undefined;

  constructor(
    private readonly dataDir: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.file = join(dataDir, 'credential.key');
    this.setting = env[KEY_SETTING]?.trim() || undefined;
    this.source = this.setting ? 'setting' : 'file';
    this.canMakeKey = !this.setting && !env['GATEHOUSE_SIGNING_KEY'];
  }

  read(): CredentialKey[] {
    if (!this.setting && !existsSync(this.file)) return [];
    const words = (this.setting ?? readFileSync(this.file, 'utf8')).split(/[\s,]+/).filter(Boolean);
    if (words.length === 0 || !words.every((word) => /^[0-9a-f]{64}$/i.test(word))) {
      throw new StartError(
        `${this.setting ? KEY_SETTING : this.file} must hold a key of 64 hex characters, or several with commas or line ends between them.`,
      );
    }
    return words.map((word) => new CredentialKey(Buffer.from(word, 'hex')));
  }

  /** All or nothing, and on the disk before it returns. */
  write(keys: CredentialKey[]): void {
    const draft = `${this.file}.new`;
    writeFileSync(draft, keys.map(({ hex }) => `${hex}\n`).join(''), { mode: 0o600, flush: true });
    renameSync(draft, this.file);
    const folder = openSync(this.dataDir, 'r');
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }
}
