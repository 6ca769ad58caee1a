import { ForwardMigration } from './forward-migration.js';

export class ResourceDeclarations1798848000003 extends ForwardMigration {
  protected readonly sql = `
    ALTER TABLE resources
      ADD hints jsonb NOT NULL DEFAULT '[]',
      ADD credentials jsonb NOT NULL DEFAULT '[]';
  `;
}
