import { hash } from 'node:crypto';
import type { AuditAction, ErrorCode, Outcome } from '#common/contracts';
import { type Caller, clip } from '#server/core';

/** What happened. Its texts must be redacted already. */
export interface AuditEvent {
  /** The decision and the outcome of one call share it. */
  id: string;
  caller: Caller;
  action: AuditAction;
  outcome: Outcome;
  tool?: string;
  calledAs?: string;
  location?: string;
  target?: { id: string | null; name: string | null };
  rule?: string;
  errorCode?: ErrorCode;
  durationUs?: number;
  /** The JSON text of an object. The chain covers only its hash, so that it can be erased. */
  payload?: string;
}

export interface Place {
  chain: number;
  seq: number;
  /** Microseconds since 1970, rising strictly within a chain. */
  atUs: number;
}

/**
 * The columns that a record's hash covers, in the order in which they are hashed. This is the stored format: a new
 * column goes at the end, where a null is left out, so that older records keep their hashes.
 */
export const HASHED_COLUMNS = {
  workspace_id: 'uuid',
  chain: 'integer',
  seq: 'bigint',
  at_us: 'bigint',
  id: 'uuid',
  action: 'text',
  outcome: 'text',
  actor_type: 'text',
  actor_id: 'uuid',
  actor_name: 'text',
  acted_by: 'text',
  address: 'text',
  tool: 'text',
  called_as: 'text',
  location: 'text',
  target_id: 'uuid',
  target_name: 'text',
  rule: 'text',
  error_code: 'text',
  duration_us: 'bigint',
  payload_hash: 'bytea',
} as const;

export type HashedValue = string | number | null;

/** Stands before a chain's first record. */
export const GENESIS_HASH = '0'.repeat(64);

export const hashPayload = (payload: string): string => hash('sha256', payload);

/** The values of `HASHED_COLUMNS` as a JSON array. Takes the trailing nulls off `values`. */
export function canonicalForm(values: HashedValue[]): string {
  while (values.at(-1) === null) values.pop();
  return JSON.stringify(values);
}

export function chainHash(previousHash: string, canonical: string): string {
  return hash('sha256', previousHash + canonical);
}

/** Records go to PostgreSQL as one text, which it splits faster than it would parse JSON. The journal stores that text. */
const FIELD_SEPARATOR = '\x1f';
export const RECORD_SEPARATOR = '\x1e';

// eslint-disable-next-line no-control-regex -- These are the characters to keep out.
const UNSTORABLE = /[\0\x1e\x1f\p{Cs}]/gu;

/** Text that is stored and indexed as it is. One record that PostgreSQL refused would fail a whole group. */
function storable(text: string | null | undefined, length = 256): string | null {
  return text ? clip(text, length).replace(UNSTORABLE, '\uFFFD') : null;
}

/** Gives the record's hash, and the record as `insertRecordsFrom` takes it. */
export function sealRecord(
  event: AuditEvent,
  place: Place,
  previousHash: string,
): { hash: string; text: string } {
  const { caller, payload } = event;
  const values = [
    caller.workspaceId,
    place.chain,
    place.seq,
    place.atUs,
    event.id,
    event.action,
    event.outcome,
    caller.actor.type,
    caller.actor.id,
    storable(caller.actor.name),
    storable(caller.actedBy),
    storable(caller.address),
    storable(event.tool),
    storable(event.calledAs),
    storable(event.location),
    event.target?.id ?? null,
    storable(event.target?.name),
    storable(event.rule, 1000),
    event.errorCode ?? null,
    event.durationUs ?? null,
    payload === undefined ? null : hashPayload(payload),
  ];
  const recordHash = chainHash(previousHash, canonicalForm(values));
  // JSON has no raw control characters, so the payload holds no separator. A null is written as nothing.
  return {
    hash: recordHash,
    text: recordHash + FIELD_SEPARATOR + (payload ?? '') + FIELD_SEPARATOR + values.join(FIELD_SEPARATOR),
  };
}

const columns = Object.entries(HASHED_COLUMNS);
const readField = (type: string, index: number): string =>
  type === 'bytea' ? `decode(field[${index + 1}], 'hex')` : `field[${index + 1}]::${type}`;

/** `source` has the sealed records in a column `records`. OFFSET keeps the planner from splitting each one again for every column. */
export const insertRecordsFrom = (source: string): string => `
  INSERT INTO audit_records (hash, payload, ${columns.map(([name]) => name).join(', ')})
  SELECT ${['bytea', 'json', ...columns.map(([, type]) => type)].map(readField).join(', ')}
  FROM (
    SELECT string_to_array(unnest(string_to_array(records, '${RECORD_SEPARATOR}')), '${FIELD_SEPARATOR}', '') AS field
    FROM ${source} OFFSET 0
  ) AS split`;

/** Reads `HASHED_COLUMNS` back as the values that were hashed. */
export const SELECT_HASHED = columns
  .map(([name, type]) => (type === 'bytea' ? `encode(${name}, 'hex') AS ${name}` : name))
  .join(', ');
