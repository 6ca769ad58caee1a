import { ForwardMigration } from './forward-migration.js';

export class Credentials1798848000004 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE credentials (
      id uuid PRIMARY KEY,
      created_at timestamptz NOT NULL DEFAULT now(),
      workspace_id uuid NOT NULL REFERENCES workspaces,
      name text NOT NULL,
      folded_name text NOT NULL,
      key_id text NOT NULL,
      sealed bytea NOT NULL,
      updated_at timestamptz NOT NULL
    );
    CREATE UNIQUE INDEX ON credentials (workspace_id, folded_name);

    ALTER TABLE bindings ADD credentials jsonb NOT NULL DEFAULT '{}';
  `;
}
