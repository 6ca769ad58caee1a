import type pg from 'pg';
import { runRound } from '../driver/load.js';
import { toolCalls } from '../driver/workload.js';
import { count, progress } from '../report.js';
import { connectTo } from '../targets/database.js';
import { AGENT_NAME, type Gatehouse } from '../targets/gatehouse.js';

export const BOTS = 1000;
export const BINDINGS_PER_BOT = 10;
const AGENTS = 100;
const CALLS_PER_STATEMENT = 125_000;
const PATTERN_TEXT = 'text-of-the-pattern-call';

/** The oldest calls have these values and no other call does, so a page of them is the same in a log of any size. */
export const RARE = {
  calls: 100,
  bot: 1,
  agent: 1,
  tool: 'delete_file',
  outcome: 'timeout',
  text: 'needle',
} as const;

/** Every other call is this bot's, on this agent. `othersTool` is common too, but never that bot's. */
export const COMMON = {
  bot: 0,
  agent: 0,
  tool: 'read_file',
  othersTool: 'run_shell',
  text: 'haystack',
} as const;

const ID_STEM = '00000000-0000-7000-8000-';
export const seededId = (number: number): string => ID_STEM + String(number).padStart(12, '0');
export const seededLocation = (agent: number): string => `agent:machine-${agent}`;
const idSql = (number: string): string => `('${ID_STEM}' || lpad((${number})::text, 12, '0'))::uuid`;

const keyHolders = (table: string, stem: string, rows: number): string => `
  INSERT INTO ${table} (id, workspace_id, name, folded_name, key_hash, masked_key)
  SELECT ${idSql('n')}, workspace_id, '${stem}-' || n, '${stem}-' || n, md5(key_hash || n), masked_key
  FROM ${table}, generate_series(0, ${rows - 1}) AS n;`;

/** Copies the agent and the bot that were made through the API, with the built-in resource and its binding. */
const COPY_RIGHTS = `
  ${keyHolders('agents', 'machine', AGENTS)}
  ${keyHolders('bots', 'bot', BOTS)}
  INSERT INTO resources
    (id, workspace_id, agent_id, source, name, type, dimensions, confinement, host, offer_hash, tool_count, inventory)
  SELECT ${idSql('n')}, workspace_id, ${idSql('n')}, source, '[machine-' || n || '] agent', type, dimensions,
    confinement, host, offer_hash, tool_count, inventory
  FROM resources, generate_series(0, ${AGENTS - 1}) AS n WHERE type = 'agent';
  INSERT INTO bindings (id, bot_id, resource_id, prefix, limits)
  SELECT ${idSql('n')}, ${idSql(`n / ${BINDINGS_PER_BOT}`)}, ${idSql(`n % ${AGENTS}`)}, 'machine' || n % ${AGENTS}, limits
  FROM bindings, generate_series(0, ${BOTS * BINDINGS_PER_BOT - 1}) AS n WHERE prefix = '${AGENT_NAME}';`;

const byKind = (rare: string | number, busy: string | number, other: string): string =>
  `CASE WHEN n < ${RARE.calls} THEN ${rare} WHEN n % 2 = 0 THEN ${busy} ELSE ${other} END`;

/**
 * Copies the decision and the outcome of one real call for calls $1 to $2, $4 microseconds apart from time $3.
 * The hashes have the right size and mean nothing, so these records do not verify.
 */
const COPY_CALLS = `
  INSERT INTO audit_records (at_us, seq, duration_us, chain, workspace_id, id, actor_id, target_id, action, outcome,
    actor_type, actor_name, address, tool, called_as, location, target_name, rule, hash, payload_hash, payload)
  SELECT call.at_us + half, 2 * n + half + 1, duration_us, 0, workspace_id,
    (lpad(to_hex(call.at_us / 1000), 12, '0') || '7' || left(md5(n::text), 19))::uuid,
    ${idSql('bot')}, ${idSql(`bot * ${BINDINGS_PER_BOT}`)}, action,
    CASE half WHEN 0 THEN 'running' ELSE call.outcome END,
    actor_type, 'bot-' || bot, address, call.tool, 'machine' || agent || '_' || call.tool, 'agent:machine-' || agent,
    target_name, rule, hash, payload_hash, replace(payload::text, '${PATTERN_TEXT}', text || ' ' || n)::json
  FROM (
    SELECT n, $3::bigint + n * $4::bigint AS at_us,
      ${byKind(RARE.bot, COMMON.bot, `2 + n / 2 % ${BOTS - 2}`)} AS bot,
      ${byKind(RARE.agent, COMMON.agent, `2 + n / 2 % ${AGENTS - 2}`)} AS agent,
      ${byKind(`'${RARE.tool}'`, `'${COMMON.tool}'`, `'${COMMON.othersTool}'`)} AS tool,
      ${byKind(`'${RARE.outcome}'`, "'ok'", "CASE n % 50 WHEN 1 THEN 'tool_error' ELSE 'ok' END")} AS outcome,
      ${byKind(`'${RARE.text}'`, `'${COMMON.text}'`, "'straw'")} AS text
    FROM generate_series($1::bigint, $2::bigint) AS n
  ) AS call, pattern
  ORDER BY 1`;

export interface Seeded {
  /** When the call in the middle of the log was made. */
  middle: Date;
}

async function copyCalls(database: pg.Client, records: number): Promise<Seeded> {
  await database.query(`CREATE TEMPORARY TABLE pattern AS
    SELECT *, (outcome <> 'running')::integer AS half FROM audit_records WHERE action = 'tool.call'`);
  await database.query('ANALYZE pattern');
  // They lie in this month's partition, whose indexes new calls must then enter.
  const { rows } = await database.query<{ first: string }>('SELECT min(at_us) AS first FROM audit_records');
  const endUs = Number(rows[0]?.first);
  const end = new Date(endUs / 1000);
  const startUs = Date.UTC(end.getUTCFullYear(), end.getUTCMonth()) * 1000;
  const calls = Math.ceil(records / 2);
  const stepUs = Math.floor((endUs - startUs) / calls);

  for (let first = 0; first < calls; first += CALLS_PER_STATEMENT) {
    const next = Math.min(first + CALLS_PER_STATEMENT, calls);
    const { rowCount } = await database.query(COPY_CALLS, [first, next - 1, startUs, stepUs]);
    if (rowCount !== 2 * (next - first)) throw new Error('The seed expects a call to leave two records.');
    progress(`Stored ${count(2 * next)} of ${count(2 * calls)} records`);
  }
  return { middle: new Date((startUs + (stepUs * calls) / 2) / 1000) };
}

/** Fills a new installation by SQL, and restarts it so that it knows nothing but what is stored. */
export async function seed(gatehouse: Gatehouse, records: number): Promise<Seeded> {
  const pattern = { args: { echo: PATTERN_TEXT }, expected: PATTERN_TEXT };
  await runRound(
    toolCalls(gatehouse.rest('system_info'), () => pattern),
    { callers: 1, seconds: 0 },
  );
  const database = await connectTo(gatehouse.dataDir);
  await database.query(COPY_RIGHTS);
  const seeded = await copyCalls(database, records);
  // What PostgreSQL would have done by itself while the log grew.
  await database.query('VACUUM ANALYZE');
  await database.query('CHECKPOINT');
  await database.end();
  await gatehouse.restart();
  return seeded;
}
