import { cleanUp, createBot, sql, startServer, until } from '#testing/harness';
import { auditOf, failureOf, http, listen, scriptedAgent, scriptedPair, text, tool } from './support.js';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(cleanUp);

const resourceOf = ({ resource }) => server.admin.call('getResource', { params: { id: resource.id } });
const bindingOf = (bot) => server.admin.call('getBinding', { params: { id: bot.bindings[0].id } });
const policyVersion = async () =>
  (await sql(server.databaseUrl, 'SELECT policy_version FROM workspaces'))[0].policy_version;

describe('a source that fails', () => {
  test('keeps its tools, and tells admins why but not bots', async () => {
    const { agent, bot } = await scriptedPair(server);
    await agent.register([], { failure: 'exited with 1: boom, password=hunter2hunter2', dimensions: [] });
    expect(await resourceOf(agent)).toMatchObject({
      status: 'disconnected',
      failure: 'exited with 1: boom, password=[redacted]',
      dimensions: ['tools', 'paths'],
      tools: [{ name: 'echo' }],
    });
    expect(await bot.toolNames()).toEqual([]);
    const refusal = await failureOf(bot.call('echo'));
    expect(refusal.code).toBe('AGENT_NOT_CONNECTED');
    expect(refusal.message).toContain('MCP: scripted, is down');
    expect(refusal.message).not.toContain('boom');
    const deletion = await failureOf(server.admin.call('deleteResource', { params: agent.resource }));
    expect(deletion.message).toContain('being retried');

    await agent.register([tool('echo')]);
    expect(await resourceOf(agent)).toMatchObject({ status: 'connected', failure: null });
    await bot.call('echo');
  });

  test('is listed though it never worked, and has no cause once its agent has gone', async () => {
    const agent = await scriptedAgent(server);
    await agent.register([], { source: 'mcp:wiki', label: 'MCP: wiki', failure: 'not found' });
    const wiki = async () => (await server.admin.call('listResources', { query: { q: 'wiki' } })).items[0];
    expect(await wiki()).toMatchObject({ status: 'disconnected', failure: 'not found', toolCount: 0 });
    const bot = await createBot(server, [{ resourceId: (await wiki()).id, prefix: undefined }]);
    expect(bot.bindings[0].prefix).toBe('wiki');
    agent.socket.close();
    await until('the cause goes', async () => (await wiki()).failure === null);
  });

  test('in a loop leaves one record, and reloads no catalogue', async () => {
    const { agent } = await scriptedPair(server);
    const before = await policyVersion();
    for (let round = 0; round < 3; round++) {
      await agent.register([], { failure: `crash ${round}` });
      await agent.register([tool('echo')], { skipped: [{ name: 'part', reason: `crash ${round}` }] });
    }
    expect(await policyVersion()).toBe(before);
    const actions = (await auditOf(server, { location: agent.resource.source })).map(({ action }) => action);
    expect(actions.filter((action) => action.startsWith('resource.'))).toEqual([
      'resource.fail',
      'resource.register',
    ]);
  });

  test('lets calls in flight end, and listening bots hear of each change', async () => {
    const { agent, bot } = await scriptedPair(server);
    const params = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 't', version: '1' },
    };
    const opened = await http(server, 'POST', '/mcp', {
      token: bot.key,
      body: { jsonrpc: '2.0', id: 1, method: 'initialize', params },
    });
    const headers = { 'mcp-session-id': opened.headers.get('mcp-session-id') };
    const stream = await listen(server, 'GET', '/mcp', { token: bot.key, headers });
    agent.answer = () => undefined;
    const answer = bot.call('echo');
    const { id } = await agent.next('call');
    await agent.register([tool('echo'), tool('more')]);
    await until('it hears of the new tool', () => stream.messages().length === 1);
    await agent.register([], { failure: 'down' });
    await until('it hears of the failure', () => stream.messages().length === 2);
    agent.send({ type: 'result', id }, text('late'));
    expect((await answer).content[0].text).toBe('late');
  });
});

test('what the agent left out joins what the server did', async () => {
  const agent = await scriptedAgent(server);
  await agent.register([tool('twin'), tool('twin')], {
    skipped: [{ name: 'run_container', reason: 'no engine' }],
  });
  expect((await resourceOf(agent)).skippedTools).toEqual([
    { name: 'run_container', reason: 'no engine' },
    { name: 'twin', reason: 'another tool has the same name' },
  ]);
});

describe("a source's own dimension", () => {
  const issues = tool('issues', {}, { guards: [{ argument: 'repo', dimension: 'repos' }] });
  const hints = [{ dimension: 'repos', description: 'Repositories', example: 'acme/*' }];
  const declared = { dimensions: ['repos', 'teams'], hints };

  async function bound(limits, tools = [issues]) {
    const agent = await scriptedAgent(server);
    await agent.register(tools, declared);
    return { agent, bot: await createBot(server, [{ resourceId: agent.resource.id, ...limits }]) };
  }
  const change = (bot, body) =>
    server.admin.call('changeBinding', { params: { id: bot.id, bindingId: bot.bindings[0].id }, body });

  test('is saved, previewed and enforced like any other', async () => {
    const { agent, bot } = await bound({ repos: [' acme/* '] });
    expect(bot.bindings[0]).toMatchObject({
      repos: ['acme/*'],
      limits: { repos: ['acme/*'] },
      resource: { hints },
    });
    await bot.call('issues', { repo: 'acme/site' });
    expect(agent.calls[0].limitsJson).toBe('{"repos":["acme/*"]}');
    expect((await failureOf(bot.call('issues', { repo: 'other/site' }))).code).toBe('PERMISSION_DENIED');

    const call = { tool: 'issues', arguments: { repo: 'acme/site' } };
    const body = { resourceId: agent.resource.id, repos: [], call };
    expect(await server.admin.call('previewBinding', { params: bot, body })).toMatchObject({
      verdict: { allowed: false },
      unrestricted: ['teams'],
    });
    await change(bot, { version: 1, repos: ['other/*'] });
    await bot.call('issues', { repo: 'other/site' });
  });

  test.each([
    [{ hosts: ['a'] }, 'hosts: this resource cannot enforce it; it enforces tools, repos, teams.'],
    [{ repos: 'acme/*' }, 'it must be a list of patterns'],
    [{ repos: null }, 'it must be a list of patterns'],
    [{ warnings: ['a'] }, 'no field "warnings"'],
    [{ limits: { repos: [] } }, 'no field "limits"'],
  ])('refuses %j', async (limits, words) => {
    expect((await failureOf(bound(limits))).message).toContain(words);
  });

  test("cannot have the name of a binding's field", async () => {
    const agent = await scriptedAgent(server);
    const guards = [{ argument: 'v', dimension: 'version' }];
    await agent.register([tool('release', {}, { guards })], { dimensions: ['version', 'constructor'] });
    expect(await resourceOf(agent)).toMatchObject({
      dimensions: ['tools'],
      tools: [],
      skippedTools: [{ name: 'release', reason: expect.stringContaining('dimension "version"') }],
    });
  });

  test('suspends a binding that limits it when it goes, until it is back or the limit is lifted', async () => {
    const { agent, bot } = await bound({ repos: ['acme/*'] });
    await agent.register([tool('issues')], { dimensions: [] });
    expect((await failureOf(bot.call('issues', { repo: 'other/site' }))).code).toBe('TOOL_NOT_FOUND');
    expect((await bindingOf(bot)).warnings).toEqual([expect.stringContaining('no longer enforces repos')]);
    await change(bot, { version: 1, repos: ['acme/site'] });
    await agent.register([issues], declared);
    expect(await bot.toolNames()).toEqual(['issues']);

    await agent.register([tool('issues')], { dimensions: [] });
    await change(bot, { version: 2 });
    expect(await bot.toolNames()).toEqual(['issues']);
  });

  test('hides a tool that declares nothing, unless the binding names it', async () => {
    const { bot } = await bound({ repos: ['acme/*'] }, [issues, tool('plain', {}, { guards: undefined })]);
    expect(await bot.toolNames()).toEqual(['issues']);
    const { toolNames, warnings } = await change(bot, { version: 1, repos: ['acme/*'], tools: ['plain'] });
    expect({ toolNames, warnings }).toEqual({
      toolNames: ['plain'],
      warnings: ['Limits on repos do not reach plain.'],
    });
  });
});
