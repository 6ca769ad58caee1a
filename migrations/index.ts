import { Accounts1798848000000 } from './1798848000000-accounts.js';
import { AgentsAndBots1798848000001 } from './1798848000001-agents-and-bots.js';
import { AuditLog1798848000002 } from './1798848000002-audit-log.js';
import { ResourceDeclarations1798848000003 } from './1798848000003-resource-declarations.js';
import { Credentials1798848000004 } from './1798848000004-credentials.js';
import { AuditJournal1798848000005 } from './1798848000005-audit-journal.js';

/** A released migration never changes. Add a new one at the end. */
export const MIGRATIONS = [
  Accounts1798848000000,
  AgentsAndBots1798848000001,
  AuditLog1798848000002,
  ResourceDeclarations1798848000003,
  Credentials1798848000004,
  AuditJournal1798848000005,
];
