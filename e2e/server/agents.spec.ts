import { once } from 'node:events';
import { WebSocket } from 'ws';
import { CLOSE, LINK_LIMITS, LINK_PATH, SUBPROTOCOL } from '#common/protocol';
import { cleanUp, createBot, startServer, until, untilAgentIs } from '#testing/harness';
import { auditOf, failureOf, HOST, ScriptedAgent, scriptedAgent, scriptedPair, tool } from './support.js';

let server, admin;
beforeAll(async () => ({ admin } = server = await startServer()));
afterAll(cleanUp);

const create = (name) => admin.call('createAgent', { body: { name } });

async function refusalOf(path, protocol, headers) {
  const [, response] = await once(
    new WebSocket(server.url + path, protocol, { headers }),
    'unexpected-response',
  );
  response.destroy();
  return [response.statusCode, response.headers['gatehouse-refusal']];
}
const knock = (key) => refusalOf(LINK_PATH, SUBPROTOCOL, { authorization: `Bearer ${key}` });

test('a new agent has a key that is shown once', async () => {
  const { id, key } = await create('  my-laptop ');
  expect(key).toMatch(/^ak_[0-9a-f]{48}$/);
  expect((await admin.call('listAgents', { query: { q: 'LAPTOP' } })).items).toEqual([
    {
      id,
      name: 'my-laptop',
      enabled: true,
      status: 'offline',
      maskedKey: `${key.slice(0, 8)}…${key.slice(-4)}`,
      resourceCount: 0,
      lastSeenAt: null,
      createdAt: expect.any(String),
      host: null,
    },
  ]);
});

test('a name is unique in any letter case or composition', async () => {
  await create('Café');
  for (const name of ['Café', 'CAFÉ', 'Cafe\u0301'])
    await expect(create(name)).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('lists page both ways, search literally, and filter by status', async () => {
  const names = ['page 100%', 'page 1000', 'page 报告'];
  for (const name of names) await create(name);
  await scriptedAgent(server, [], 'page live');
  const list = async (query) =>
    (await Array.fromAsync(admin.all('listAgents', { query: { q: 'page', limit: 2, ...query } }))).map(
      ({ name }) => name,
    );
  expect(await list({})).toEqual([...names, 'page live']);
  expect(await list({ order: 'newest', status: 'offline' })).toEqual(names.toReversed());
  expect(await list({ status: 'online' })).toEqual(['page live']);
  expect(await list({ q: '100%' })).toEqual(['page 100%']);
});

test('the key opens a link from the header alone', async () => {
  const { key } = await create('handshake');
  expect(await refusalOf(`${LINK_PATH}?key=${key}&token=${key}`, SUBPROTOCOL, {})).toEqual([401, 'revoked']);
  expect(await knock((await createBot(server)).key)).toEqual([401, 'revoked']);
  expect(await refusalOf(LINK_PATH, 'gatehouse.v99', { authorization: `Bearer ${key}` })).toEqual([
    400,
    'incompatible',
  ]);
});

test('tools leave with the agent and return with it, while its resource and bindings stay', async () => {
  const { agent, bot } = await scriptedPair(server);
  expect(agent.resource).toMatchObject({
    name: `[${agent.name}] MCP: scripted`,
    source: `agent:${agent.name}`,
    status: 'connected',
  });
  agent.socket.close();
  await untilAgentIs(admin, agent.id, 'offline');
  expect(await admin.call('getAgent', { params: agent })).toMatchObject({
    resourceCount: 1,
    lastSeenAt: expect.any(String),
    host: HOST,
  });
  expect(await bot.toolNames()).toEqual([]);
  await expect(bot.call('echo')).rejects.toMatchObject({ status: 503, code: 'AGENT_NOT_CONNECTED' });

  await new ScriptedAgent(server.url, agent.key).register([tool('echo')]);
  expect((await admin.call('listResources', { query: { agentId: agent.id } })).items).toEqual([
    agent.resource,
  ]);
  expect(await bot.toolNames()).toEqual(['echo']);
  const history = await until('it is all recorded', async () => {
    const items = await auditOf(server, { actorId: agent.id, order: 'oldest' });
    return items.length >= 4 && items.map(({ action }) => action);
  });
  expect(history).toEqual(['agent.connect', 'resource.register', 'agent.disconnect', 'agent.connect']);
});

test.each([
  ['enableAgent', { enabled: false }, CLOSE.disabled, [403, 'disabled']],
  ['regenerateAgentKey', undefined, CLOSE.revoked, [401, 'revoked']],
  ['deleteAgent', undefined, CLOSE.revoked, [401, 'revoked']],
])('%s ends the link and its calls at once', async (route, body, code, refusal) => {
  const { agent, bot } = await scriptedPair(server);
  agent.answer = () => undefined;
  const running = failureOf(bot.call('echo'));
  await agent.next('call');
  await admin.call(route, { params: agent, body });
  await expect(bot.call('echo')).rejects.toMatchObject({ code: 'AGENT_NOT_CONNECTED' });
  expect(await running).toMatchObject({ status: 502, code: 'OUTCOME_UNKNOWN' });
  expect(await agent.closed).toMatchObject({ code });
  expect(agent.calls).toEqual([]);
  expect(await knock(agent.key)).toEqual(refusal);
});

test('a deleted agent leaves its resources, bindings and records, and a namesake inherits none', async () => {
  const { agent, bot } = await scriptedPair(server);
  await bot.call('echo');
  await expect(admin.call('deleteResource', { params: agent.resource })).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  await admin.call('deleteAgent', { params: agent });
  await expect(admin.call('getAgent', { params: agent })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  const namesake = await scriptedAgent(server, undefined, agent.name);
  expect(namesake.resource.id).not.toBe(agent.resource.id);
  expect((await admin.call('listBindings', { params: bot })).items).toMatchObject([
    { resource: { id: agent.resource.id, status: 'disconnected' } },
  ]);
  expect(await auditOf(server, { botId: bot.id })).toMatchObject([
    { outcome: 'ok', location: `agent:${agent.name}` },
  ]);
  await expect(bot.call('echo')).rejects.toMatchObject({
    code: 'AGENT_NOT_CONNECTED',
    message: expect.stringContaining('deleted'),
  });

  await admin.call('deleteResource', { params: agent.resource });
  await expect(bot.call('echo')).rejects.toMatchObject({ code: 'TOOL_NOT_FOUND' });
});

test('a broken tool alone is left out, with the reason', async () => {
  const agent = await scriptedAgent(server);
  const { skipped } = await agent.register([
    tool('good'),
    tool('bad-ref', { properties: { a: { $ref: '#/$defs/gone' } } }),
    tool('bad-type', { type: 'array' }),
    tool('async', { $async: true }),
    tool('good'),
    { definition: '{' },
    { definition: JSON.stringify({ name: 'nul', description: 'a\0b', inputSchema: { type: 'object' } }) },
    { definition: JSON.stringify({ name: 'bad-text', description: 5, inputSchema: { type: 'object' } }) },
  ]);
  expect(skipped.map(({ name }) => name)).toEqual(['bad-ref', 'bad-type', 'async', 'good', '#6', 'bad-text']);
  const detail = await admin.call('getResource', { params: agent.resource });
  expect(detail.tools).toMatchObject([{ name: 'good' }, { name: 'nul', description: 'a\0b' }]);
  expect(detail.skippedTools[0].reason).toContain('#/$defs/gone');
});

test.each([
  ['text that is not JSON', 'hello', CLOSE.malformed],
  ['an unknown frame', '{"type":"shout"}', CLOSE.malformed],
  ['bytes', Buffer.from([0xff, 0, 1]), CLOSE.malformed],
  [
    'a NUL in its host',
    JSON.stringify({ type: 'register', host: { ...HOST, hostname: 'a\0' }, resources: [] }),
    CLOSE.malformed,
  ],
  ['deep nesting', '['.repeat(200_000) + ']'.repeat(200_000), CLOSE.malformed],
  ['an oversized message', 'x'.repeat(LINK_LIMITS.messageBytes + 1), 1009],
])('an agent that sends %s loses its own link, and nobody else is harmed', async (_what, message, code) => {
  const [{ bot }, rogue] = [await scriptedPair(server), await scriptedAgent(server)];
  rogue.socket.send(message);
  expect(await rogue.closed).toMatchObject({ code });
  expect((await bot.call('echo', { a: 1 })).content[0].text).toBe('{"a":1}');
  expect(await admin.call('getResource', { params: rogue.resource })).toMatchObject({
    toolCount: 1,
    status: 'disconnected',
  });
});

test('an agent that answers pings stays, and a silent one goes offline', async () => {
  const quick = await startServer({
    env: { GATEHOUSE_PING_INTERVAL_MS: '100', GATEHOUSE_OFFLINE_AFTER_MS: '2000' },
  });
  const lively = await scriptedAgent(quick);
  const { id, key } = await quick.admin.call('createAgent', { body: { name: 'silent' } });
  const silent = new ScriptedAgent(quick.url, key, { autoPong: false });
  await silent.register([]);
  await silent.closed;
  await untilAgentIs(quick.admin, id, 'offline');
  expect(await quick.admin.call('getAgent', { params: lively })).toMatchObject({ status: 'online' });
  await until(
    'the cause is recorded',
    async () => (await auditOf(quick, { action: 'agent.disconnect' }))[0]?.rule === 'silent for 2 s',
  );
});
