import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DataSource, type EntityManager, type FindOptionsWhere, Not } from 'typeorm';
import type { KeyRotation } from '#common/contracts';
import { Audit, Redactor } from '#server/audit';
import { ApiError, type Caller, Installation, Settings, StartError } from '#server/core';
import { CredentialKey } from './credential-key.js';
import { CredentialRow } from './credential.entity.js';
import { KEY_SETTING, KeyStore } from './key-store.js';

/** Holds the keys: it alone turns values into rows, and rows into values. */
@Injectable()
export class Vault implements OnModuleInit {
  private readonly store: KeyStore;
  /** By id. Retired keys stay, for a row that was read just before a rotation. */
  private readonly known = new Map<string, CredentialKey>();

  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly redactor: Redactor,
    private readonly installation: Installation,
    settings: Settings,
  ) {
    this.store = new KeyStore(settings.dataDir, process.env);
  }

  onModuleInit(): Promise<void> {
    return this.database.transaction(async (manager) => {
      const keys = await this.lockKeys(manager, (message) => new StartError(message));
      if (keys.length === 0 && this.store.canMakeKey) this.keep([new CredentialKey()]);
    });
  }

  /** By id. One that cannot be decrypted is left out. */
  async values(where: FindOptionsWhere<CredentialRow>): Promise<Map<string, string>> {
    const rows = await this.database.manager.findBy(CredentialRow, where);
    // Another server on the same data folder may have rotated the key.
    if (rows.some(({ keyId }) => !this.known.has(keyId))) this.learn(this.store.read());
    return new Map(
      rows.flatMap((row) => {
        const value = this.open(row);
        return value === undefined ? [] : [[row.id, value]];
      }),
    );
  }

  /** The key to seal with. No rotation can retire it until the transaction ends. */
  async sealingKey(manager: EntityManager): Promise<CredentialKey> {
    const [key] = await this.lockKeys(manager);
    if (key) return key;
    throw new ApiError(
      'CONFLICT',
      `This server has no key for credentials. Set ${KEY_SETTING} to the output of "openssl rand -hex 32", and restart it.`,
    );
  }

  /** The new key is stored beside the old before any row needs it, and the old goes once none does. A crash loses nothing. */
  async rotate(caller: Caller): Promise<KeyRotation> {
    if (caller.workspaceId !== this.installation.defaultWorkspaceId) {
      throw new ApiError(
        'PERMISSION_DENIED',
        'The key serves every workspace. Ask an admin of the default workspace to rotate it.',
      );
    }
    const rotation = await this.audit.change(async (change) => {
      const key = this.nextKey(await this.sealingKey(change.manager));
      const rows = await change.manager.findBy(CredentialRow, { keyId: Not(key.id) });
      for (const row of rows) {
        const value = this.open(row);
        if (value === undefined) {
          throw new ApiError(
            'CONFLICT',
            `The credential ${row.id} cannot be decrypted. Replace or delete it, then rotate again.`,
          );
        }
        await change.manager.update(CredentialRow, { id: row.id }, key.seal(row, value));
      }
      change.record(caller, 'credential.rotate_key', { details: { keyId: key.id, count: rows.length } });
      return { keyId: key.id, credentials: rows.length, keySource: this.store.source };
    });
    if (this.store.source === 'file') await this.database.transaction((manager) => this.retireKeys(manager));
    return rotation;
  }

  private nextKey(current: CredentialKey): CredentialKey {
    const keys = this.store.read();
    if (this.store.source === 'file') {
      const key = new CredentialKey();
      this.keep([key, ...keys]);
      return key;
    }
    if (keys.length > 1) return current;
    throw new ApiError(
      'CONFLICT',
      `The key comes from ${KEY_SETTING}. Set that to "<new key>,<present key>", restart the server, and rotate again. ` +
        '"openssl rand -hex 32" makes a key.',
    );
  }

  private async retireKeys(manager: EntityManager): Promise<void> {
    const keys = await this.lockKeys(manager);
    const used = await keyIdsIn(manager);
    this.keep(keys.filter(({ id }, index) => index === 0 || used.includes(id)));
  }

  /** Takes the lock, and gives the stored keys if they open every row. So no two servers invent their own. */
  private async lockKeys(
    manager: EntityManager,
    fault = (message: string): Error => new ApiError('CONFLICT', message),
  ): Promise<CredentialKey[]> {
    await lockCredentials(manager);
    const keys = this.learn(this.store.read());
    const missing = (await keyIdsIn(manager)).find((used) => !keys.some(({ id }) => id === used));
    if (missing === undefined) return keys;
    const remedy =
      this.store.source === 'setting'
        ? `Add it to ${KEY_SETTING}, after a comma`
        : `Put the original credential.key in its data folder, or its text in ${KEY_SETTING}`;
    throw fault(
      `The database's credentials are encrypted with a key that this server lacks (${missing}). ${remedy}.`,
    );
  }

  private keep(keys: CredentialKey[]): void {
    this.store.write(this.learn(keys));
  }

  private learn(keys: CredentialKey[]): CredentialKey[] {
    for (const key of keys) {
      if (!this.known.has(key.id)) this.redactor.add(key.hex);
      this.known.set(key.id, key);
    }
    return keys;
  }

  private open(row: CredentialRow): string | undefined {
    return this.known.get(row.keyId)?.open(row, row.sealed);
  }
}

/** Makes writers take turns. Take it before `affectsCalls`, so that no two wait for each other. */
export async function lockCredentials(manager: EntityManager): Promise<void> {
  await manager.query('LOCK TABLE credentials IN EXCLUSIVE MODE');
}

async function keyIdsIn(manager: EntityManager): Promise<string[]> {
  const rows = await manager.query<{ key_id: string }[]>('SELECT DISTINCT key_id FROM credentials');
  return rows.map((row) => row.key_id);
}
