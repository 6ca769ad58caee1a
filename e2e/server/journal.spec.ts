import { cleanUp, sql, startServer, until } from '#testing/harness';
import { auditOf, failureOf, http, scriptedPair, verify } from './support.js';

afterEach(cleanUp);

/** The calls of one MCP batch arrive together, so they make a group that is large enough for the journal. */
async function callTogether(server, bot, count) {
  const params = { name: 'echo', arguments: {} };
  const body = Array.from({ length: count }, (_, id) => ({
    jsonrpc: '2.0',
    id,
    method: 'tools/call',
    params,
  }));
  const { json } = await http(server, 'POST', '/mcp', { token: bot.key, body });
  return json.filter(({ result }) => !result.isError).length;
}

const journalRows = async (server) => (await sql(server.databaseUrl, 'TABLE audit_journal')).length;

test('under load, answered calls are listed at once, and the log verifies at any moment', async () => {
  const server = await startServer();
  const { bot } = await scriptedPair(server);
  let isLoaded = true;
  let answered = 0;
  const load = Array.from({ length: 2 }, async () => {
    while (isLoaded) await callTogether(server, bot, 10).then((count) => (answered += count));
  });
  await until('the journal is in use', () => journalRows(server));
  for (let round = 0; round < 5; round++) {
    const { callId } = await bot.call('echo');
    answered++;
    expect(await server.admin.call('getAuditItem', { params: { id: callId } })).toMatchObject({
      outcome: 'ok',
    });
    await server.admin.call('createBot', { body: { name: `between-${round}` } });
    expect(await auditOf(server, { action: 'bot.create' })).toHaveLength(round + 2);
    expect(await verify(server)).toMatchObject({ ok: true });
  }
  isLoaded = false;
  await Promise.all(load);
  await until('the journal is empty', async () => (await journalRows(server)) === 0);
  await server.admin.call('getCheckpoint');
  expect((await server.admin.call('overview')).total.outcomes).toEqual({ ok: answered });
});

test('calls stop while the journal cannot be emptied, and what it holds survives kill -9', async () => {
  let server = await startServer();
  const { agent, bot } = await scriptedPair(server);
  await sql(
    server.databaseUrl,
    "ALTER TABLE audit_records ADD CONSTRAINT broken CHECK (action <> 'tool.call')",
  );
  const answered = await callTogether(server, bot, 20);
  await server.prints(/journal cannot be emptied/);
  expect(await failureOf(bot.call('echo'))).toMatchObject({ code: 'AUDIT_UNAVAILABLE' });
  expect(agent.calls).toHaveLength(20);

  await server.stop('SIGKILL');
  expect(await journalRows(server)).toBeGreaterThan(0);
  await sql(server.databaseUrl, 'ALTER TABLE audit_records DROP CONSTRAINT broken');
  server = await server.restart();
  const outcomes = (await auditOf(server, { botId: bot.id })).map(({ outcome }) => outcome);
  expect(outcomes).toHaveLength(20);
  expect(outcomes.filter((outcome) => outcome === 'ok')).toHaveLength(answered);
  expect(await verify(server)).toMatchObject({ ok: true });
});
