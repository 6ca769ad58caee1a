import { MIGRATIONS } from '#migrations';
import { AgentRow } from '#server/agents';
import { BindingRow } from '#server/bindings';
import { BotRow } from '#server/bots';
import { InstallationRow, type Schema, WorkspaceRow } from '#server/core';
import { CredentialRow } from '#server/credentials';
import { IDENTITY_ENTITIES } from '#server/identity';
import { ResourceRow } from '#server/resources';

/** The audit log's tables have no entities: they are partitioned, and written in SQL. */
export const SCHEMA: Schema = {
  entities: [
    InstallationRow,
    WorkspaceRow,
    ...IDENTITY_ENTITIES,
    CredentialRow,
    AgentRow,
    ResourceRow,
    BotRow,
    BindingRow,
  ],
  migrations: MIGRATIONS,
};
