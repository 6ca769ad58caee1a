import type { ErrorCode } from './errors.js';
import type { PageQuery } from './paging.js';

export const OUTCOMES = [
  'running',
  'ok',
  'tool_error',
  'denied',
  'invalid',
  'rate_limited',
  'offline',
  'timeout',
  'cancelled',
  'unknown',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Every kind of audit record, with the words that follow the actor's name when it is read as a sentence. */
export const AUDIT_ACTIONS = {
  'tool.call': 'called',
  'access.refuse': 'was refused access to',
  'auth.sign_in': 'signed in',
  'auth.sign_out': 'signed out',
  'auth.setup': 'became the first admin',
  'auth.change_password': 'changed their password',
  'auth.reset_password': 'reset their password',
  'workspace.create': 'created the workspace',
  'invitation.create': 'invited',
  'invitation.accept': 'accepted an invitation',
  'invitation.revoke': 'withdrew the invitation for',
  'member.change_role': 'changed the role of',
  'member.remove': 'removed the member',
  'token.create': 'created the API token',
  'token.revoke': 'revoked the API token',
  'agent.create': 'created the agent',
  'agent.enable': 'enabled the agent',
  'agent.disable': 'disabled the agent',
  'agent.regenerate_key': 'regenerated the key of the agent',
  'agent.delete': 'deleted the agent',
  'agent.connect': 'connected',
  'agent.disconnect': 'disconnected',
  'resource.register': 'registered',
  'resource.fail': 'reported a failure of',
  'resource.delete': 'deleted the resource',
  'bot.create': 'created the bot',
  'bot.enable': 'enabled the bot',
  'bot.disable': 'disabled the bot',
  'bot.regenerate_key': 'regenerated the key of the bot',
  'bot.delete': 'deleted the bot',
  'binding.create': 'created the binding',
  'binding.update': 'changed the binding',
  'binding.delete': 'deleted the binding',
  'credential.create': 'created the credential',
  'credential.replace': 'replaced the value of the credential',
  'credential.delete': 'deleted the credential',
  'credential.rotate_key': 'rotated the key that encrypts credentials',
  'audit.export': 'exported the audit log',
} as const;
export type AuditAction = keyof typeof AUDIT_ACTIONS;

export interface Actor {
  type: 'member' | 'bot' | 'agent' | 'admin_token' | 'anonymous';
  id: string | null;
  /** The name or email address at the time. */
  name: string;
}

/** One call, or one other event. */
export interface AuditItem {
  /** The call's id, or the event's. */
  id: string;
  /** Null unless the action is `tool.call`. */
  callId: string | null;
  /** When it was recorded: for a finished call, its end. */
  at: string;
  action: AuditAction;
  outcome: Outcome;
  actor: Actor;
  /** The admin who acted as the bot, if one did. */
  actedBy: string | null;
  /** The network address that the request came from. */
  address: string | null;
  botId: string | null;
  /** The tool's own name, or the name asked for when there is no such tool. */
  tool: string | null;
  /** The name that the bot used. */
  calledAs: string | null;
  /** `agent:<name>` */
  location: string | null;
  /** What was acted on: for a call, the binding. */
  target: { id: string | null; name: string | null } | null;
  /** The rule that allowed or refused it. */
  rule: string | null;
  errorCode: ErrorCode | null;
  durationMs: number | null;
  /** Resumes a listing just after this item. */
  cursor: string;
  /** This and the fields below are redacted, capped in size, and shown to admins and auditors only. */
  arguments?: unknown;
  result?: unknown;
  /** The error that the caller was given. */
  message?: string;
  /** The particulars of an event that is not a call. */
  details?: unknown;
}

export interface AuditFilter {
  /** `agent:<name>` */
  location?: string;
  botId?: string;
  /** A member, bot or agent. */
  actorId?: string;
  /** A tool's own name, or the name that a bot sees. */
  tool?: string;
  outcome?: Outcome;
  action?: AuditAction;
  /** An ISO 8601 date or time, in UTC unless it has an offset. Inclusive. */
  from?: string;
  /** Like `from`. Exclusive. */
  to?: string;
  /** Text to look for. A page searches 50,000 records, so it may be short or empty and still have a `nextCursor`. */
  q?: string;
}

export interface AuditQuery extends AuditFilter, PageQuery {
  /** `newest` first by default. */
  order?: 'newest' | 'oldest';
}

export interface AuditExportQuery extends AuditFilter {
  /** JSON Lines by default. */
  format?: 'jsonl' | 'csv';
}

/** The server's signed statement of how far each of a workspace's hash chains reached. */
export interface Checkpoint {
  workspaceId: string;
  signedAt: string;
  chains: ChainHead[];
  signature: string;
}

export interface ChainHead {
  chain: number;
  /** The number of its last record, counted from 1. */
  seq: number;
  hash: string;
  /** True once nothing more may follow. */
  closed: boolean;
}

export interface VerifyRequest {
  /** One that was kept elsewhere: the log must still hold everything that it covers. */
  checkpoint?: Checkpoint;
}

export interface VerifyProblem {
  kind: 'edited' | 'missing' | 'reordered' | 'truncated' | 'unsigned' | 'bad_checkpoint';
  chain: number | null;
  seq: number | null;
  message: string;
}

export interface VerifyReport {
  ok: boolean;
  records: number;
  chains: number;
  /** The first 100. */
  problems: VerifyProblem[];
}

/** One line of a verification's stream. The last has the report; a stream that ends without one has failed. */
export interface VerifyProgress {
  records: number;
  /** How many records the checkpoints tell of. The log may hold a few more. */
  expected: number;
  report?: VerifyReport;
}
