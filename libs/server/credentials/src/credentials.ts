import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, Like } from 'typeorm';
import type { Credential, CredentialRequest, CredentialUse, Page } from '#common/contracts';
import { Audit } from '#server/audit';
import { ApiError, type Caller, containing, findPage, newId, notFound, type SearchInput } from '#server/core';
import { foldName } from '#server/identity';
import { CredentialRow } from './credential.entity.js';
import { lockCredentials, Vault } from './vault.js';

const CREDENTIALS_PER_WORKSPACE = 1000;

/** In SQL, since the libraries of bindings, bots and resources come after this one. */
const USES = `
  SELECT DISTINCT choice.value AS "credentialId", bindings.id AS "bindingId", bots.id AS "botId",
    bots.name AS "botName", resources.name AS "resourceName"
  FROM bindings
    JOIN bots ON bots.id = bot_id
    JOIN resources ON resources.id = resource_id,
    jsonb_each_text(bindings.credentials) AS choice
  WHERE choice.value = ANY ($1)
  ORDER BY "bindingId"`;

@Injectable()
export class Credentials {
  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly vault: Vault,
  ) {}

  async list({ workspaceId }: Caller, query: SearchInput): Promise<Page<Credential>> {
    const where = { workspaceId, ...(query.q && { foldedName: Like(containing(foldName(query.q))) }) };
    const page = await findPage(this.database.getRepository(CredentialRow), query, { where }, (row) => row);
    const uses = await usesOf(this.database.manager, page.items);
    return { ...page, items: page.items.map((row) => present(row, uses.get(row.id))) };
  }

  async get({ workspaceId }: Caller, id: string, manager = this.database.manager): Promise<Credential> {
    const row = await manager.findOneBy(CredentialRow, { id, workspaceId });
    if (!row) throw notFound('credential');
    return present(row, (await usesOf(manager, [row])).get(id));
  }

  create(caller: Caller, { name, value }: CredentialRequest): Promise<Credential> {
    return this.audit.change(async (change) => {
      const { manager } = change;
      const key = await this.vault.sealingKey(manager);
      const [{ workspaceId }, id, foldedName] = [caller, newId(), foldName(name)];
      if (await manager.existsBy(CredentialRow, { workspaceId, foldedName })) {
        throw new ApiError(
          'CONFLICT',
          `A credential named "${name}" exists. Choose another name, or replace its value.`,
        );
      }
      if ((await manager.countBy(CredentialRow, { workspaceId })) >= CREDENTIALS_PER_WORKSPACE) {
        throw new ApiError(
          'CONFLICT',
          `A workspace may have ${CREDENTIALS_PER_WORKSPACE} credentials. Delete one first.`,
        );
      }
      const now = new Date();
      const row = { id, workspaceId, name, foldedName, createdAt: now, updatedAt: now };
      await manager.insert(CredentialRow, { ...row, ...key.seal(row, value) });
      change.record(caller, 'credential.create', { target: { id, name } });
      return present(row);
    });
  }

  replace(caller: Caller, id: string, value: string): Promise<Credential> {
    return this.audit.change(async (change) => {
      const { workspaceId } = caller;
      const key = await this.vault.sealingKey(change.manager);
      await change.affectsCalls(workspaceId);
      await change.manager.update(
        CredentialRow,
        { id, workspaceId },
        { ...key.seal({ id, workspaceId }, value), updatedAt: new Date() },
      );
      const credential = await this.get(caller, id, change.manager);
      change.record(caller, 'credential.replace', { target: credential });
      return credential;
    });
  }

  delete(caller: Caller, id: string): Promise<void> {
    return this.audit.change(async (change) => {
      await lockCredentials(change.manager);
      // Saving a binding takes this turn too, so none can choose it meanwhile.
      await change.affectsCalls(caller.workspaceId);
      const credential = await this.get(caller, id, change.manager);
      const [use, ...more] = credential.usedBy;
      if (use) {
        const others = more.length > 0 ? `, and by ${more.length} more` : '';
        throw new ApiError(
          'CONFLICT',
          `This credential is used by the binding of "${use.botName}" to "${use.resourceName}"${others}. Choose another there first.`,
        );
      }
      await change.manager.delete(CredentialRow, { id });
      change.record(caller, 'credential.delete', { target: credential });
    });
  }
}

async function usesOf(manager: EntityManager, rows: CredentialRow[]): Promise<Map<string, CredentialUse[]>> {
  const found = await manager.query<(CredentialUse & { credentialId: string })[]>(USES, [
    rows.map(({ id }) => id),
  ]);
  const uses = new Map(rows.map(({ id }): [string, CredentialUse[]] => [id, []]));
  for (const { credentialId, ...use } of found) uses.get(credentialId)?.push(use);
  return uses;
}

function present(
  { id, name, createdAt, updatedAt }: Omit<CredentialRow, 'keyId' | 'sealed'>,
  usedBy: CredentialUse[] = [],
): Credential {
  return { id, name, createdAt: createdAt.toISOString(), updatedAt: updatedAt.toISOString(), usedBy };
}
