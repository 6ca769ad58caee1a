import { ForwardMigration } from './forward-migration.js';

export class AuditJournal1798848000005 extends ForwardMigration {
  protected readonly sql = `
    -- A row is one group of sealed records on its way into audit_records. It lives too briefly to be worth compressing.
    CREATE TABLE audit_journal (records text NOT NULL);
    ALTER TABLE audit_journal ALTER records SET STORAGE EXTERNAL;
    -- Shortening the file takes a lock that would hold up calls.
    ALTER TABLE audit_journal SET (vacuum_truncate = false, toast.vacuum_truncate = false);
  `;
}
