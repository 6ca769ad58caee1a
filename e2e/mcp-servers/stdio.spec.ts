import { dirname } from 'node:path';
import { cleanUp, createBot, startServer, until } from '#testing/harness';
import { isRunning } from '../agent/support.js';
import { RICH_TOOL } from './awkward-server.mjs';
import { callAsText, clientOf, fixture, journal, startSources, textOf } from './support.js';

const TOKEN = 'tok-"quoted"-0123456789';
const awkward = fixture('awkward');
let server, agent, resource, botOf, bot;
const stateOf = async (caller) => JSON.parse(await textOf(caller.call('environment')));
const outcomesOf = async ({ id }, tool) =>
  (await server.admin.call('listAudit', { query: { botId: id, tool } })).items.map((item) => item.outcome);

beforeAll(async () => {
  server = await startServer();
  const env = { API_TOKEN: '${THE_TOKEN}', MODE: 'production', DATA_DIR: '/srv/data/reports' };
  const dying = 'echo "error: unknown option --old, with $API_TOKEN" >&2; exit 2';
  ({ agent, resource, botOf } = await startSources(
    server,
    {
      mcp_servers: [
        {
          name: 'first',
          ...awkward,
          env: { ...env, WHO: 'first' },
          tools: { exclude: ['hid*'], idempotent: ['declared'] },
        },
        { name: 'dying', command: 'sh', args: ['-c', dying], env },
        { name: 'missing', command: 'no-such-program' },
        { name: 'mute', command: 'sleep', args: ['600'], connect_timeout: 0.2 },
        { name: 'unset', ...awkward, env: { KEY: '${NOT_SET}' } },
        { name: 'limited', ...awkward, timeout: 1, connect_timeout: 4, memory_limit_mb: 300 },
      ],
      mcpServers: { second: { type: 'stdio', ...awkward, env: { WHO: 'second', LOOP: '1' } } },
      policy: { paths: ['~/nothing/*'] },
    },
    { env: { THE_TOKEN: TOKEN, UNRELATED_SECRET: 'not for children' } },
  ));
  bot = await botOf('MCP: first');
});
afterAll(cleanUp);

describe('definitions', () => {
  it('offers each server as a resource, and says what the policy does not reach', async () => {
    expect(await resource('MCP: first')).toMatchObject({
      name: `[${agent.name}] MCP: first`,
      type: 'mcp',
      dimensions: ['tools'],
    });
    expect(agent.output).toContain("MCP: first is not held to your policy's paths");
  });

  it('gives odd and long names legal ones that call the right tool', async () => {
    const names = await bot.toolNames();
    for (const name of names) expect(name).toMatch(/^[\w-]{1,48}$/);
    const called = (start) => textOf(bot.call(names.find((name) => name.startsWith(start))));
    expect(await called('notes')).toBe('notes:create of first');
    expect(await called('nnn')).toBe(`${'n'.repeat(90)} of first`);
  });

  it('lets one bot call the same name on two servers', async () => {
    const bindings = ['first', 'second'].map(async (prefix) => ({
      prefix,
      resourceId: (await resource(`MCP: ${prefix}`)).id,
    }));
    const both = await createBot(server, await Promise.all(bindings));
    expect(await textOf(both.call('first_search'))).toBe('search of first');
    expect(await textOf(both.call('second_search'))).toBe('search of second');
  });

  it('lists a rich schema unchanged, and checks arguments by it', async () => {
    const listed = await fetch(`${server.url}/v1/tools`, { headers: { authorization: `Bearer ${bot.key}` } });
    expect(await listed.text()).toContain(RICH_TOOL);
    await expect(bot.call('rich', { id: 1, tag: 'x' })).rejects.toMatchObject({ code: 'INVALID_PARAM' });
  });

  it('reads every page, and leaves out only the broken tools, with reasons', async () => {
    const { skippedTools } = await resource('MCP: first');
    expect(Object.fromEntries(skippedTools.map(({ name, reason }) => [name, reason]))).toEqual({
      broken: expect.stringContaining('required'),
      odd: expect.stringContaining('description'),
      '#12': expect.stringContaining('malformed'),
    });
    const { tools } = await (await clientOf(server, bot, 'legacy')).listTools();
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['search', 'rich', 'grow', 'hinted']),
    );
  });

  it('notices a cursor that loops, and keeps the tools it has read', async () => {
    const { skippedTools, tools } = await resource('MCP: second');
    expect(skippedTools).toContainEqual({
      name: 'the rest of the list',
      reason: expect.stringContaining('cursor'),
    });
    expect(tools.map(({ name }) => name)).toContain('hinted');
  });

  it('follows list_changed', async () => {
    await bot.call('grow', { name: 'newcomer' });
    await until('the tool is listed', async () => (await bot.toolNames()).includes('newcomer'));
    expect(await textOf(bot.call('newcomer'))).toBe('newcomer of first');
  });

  it('refuses and records a call to a tool that the owner or the binding hides, on every route', async () => {
    const narrow = await botOf('MCP: first', { tools: ['mirror', 'hidden'] });
    expect(await narrow.toolNames()).toEqual(['mirror']);
    const clients = [await clientOf(server, narrow, 'legacy'), await clientOf(server, narrow, 'auto')];
    for (const name of ['hidden', 'search']) {
      await expect(narrow.call(name)).rejects.toMatchObject({ code: 'TOOL_NOT_FOUND' });
      for (const client of clients)
        await expect(client.callTool({ name })).rejects.toMatchObject({ code: -32602 });
    }
    expect(await outcomesOf(narrow, 'search')).toEqual(['denied', 'denied', 'denied']);
  });
});

describe('calls', () => {
  it("passes on a tool's own error, though it has an output schema", async () => {
    expect(await bot.call('rich', { tag: 'x' })).toMatchObject({
      isError: true,
      content: [{ text: 'No such ledger' }],
    });
  });

  it('keeps digits, U+2028 and a character that was split between two writes, and sends no key', async () => {
    const answer = await callAsText(server, bot, 'mirror', '{"id":7960607143101464577}');
    expect(answer).toContain(
      '"structuredContent":{"id":7960607143101464576,"ratio":1.0,"text":"a\u2028报告"}',
    );
    expect(JSON.parse(answer).content[0].text).toContain('"arguments":{"id":7960607143101464577}');
    expect(answer).not.toMatch(/bk_|redacted/);
  });

  it('delivers a large result whole, and fails only the call whose result is past the limit', async () => {
    const { pid } = await stateOf(bot);
    const [over, under] = await Promise.all([18e6, 4.2e6].map((bytes) => bot.call('large', { bytes })));
    expect(over).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('larger than 16 MiB') }],
    });
    expect(under.content[0].text === '报'.repeat(1.4e6)).toBe(true);
    expect((await stateOf(bot)).pid).toBe(pid);
  });

  it('keeps apart the answers, progress and cancels of two bots that use the same request id', async () => {
    const clients = [
      await clientOf(server, bot, 'legacy'),
      await clientOf(server, await botOf('MCP: first'), 'legacy'),
    ];
    const { file, runs } = journal();
    const cancel = new AbortController();
    const hung = clients[0].callTool(
      { name: 'hang', arguments: { journal: file } },
      { signal: cancel.signal },
    );
    await until('the first call runs', runs);
    const heard: string[] = [];
    const onprogress = ({ message }) => void (heard.push(message), cancel.abort());
    const stepped = clients[1].callTool(
      { name: 'steps', arguments: { count: 3, pause: 30, label: 'mine' } },
      { onprogress },
    );
    await expect(hung).rejects.toThrow();
    expect(await textOf(stepped)).toBe('mine');
    expect(heard).toEqual(['mine', 'mine', 'mine']);
    expect(await until('the cancel arrives', async () => (await stateOf(bot)).cancelled.length)).toBe(1);
  });

  it('answers a ping with id 0, and a request that it does not know', async () => {
    expect(JSON.parse(await textOf(bot.call('ask')))).toMatchObject([
      { id: 0, result: {} },
      { id: 1, error: { code: -32601 } },
    ]);
  });

  it('gives the server its own variables and folder, and blanks only the secret', async () => {
    const { env, cwd } = await stateOf(bot);
    expect(env).toMatchObject({ API_TOKEN: '[redacted]', MODE: 'production', DATA_DIR: '/srv/data/reports' });
    expect(Object.keys(env)).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/UNRELATED|THE_TOKEN/)]),
    );
    expect(cwd).toBe(dirname(agent.configFile));
    expect(await bot.call('refuse')).toMatchObject({
      isError: true,
      content: [{ text: 'MCP error -32603: Bad token [redacted]' }],
    });
  });

  it('tells the server to stop at the timeout, which progress puts off', async () => {
    const limited = await botOf('MCP: limited');
    const patient = limited.call('steps', { count: 7, pause: 200, label: 'done' });
    await expect(limited.call('hang')).rejects.toMatchObject({ code: 'TIMEOUT' });
    expect(await textOf(patient)).toBe('done');
    expect((await stateOf(limited)).cancelled).toHaveLength(1);
    expect(await outcomesOf(limited, 'hang')).toEqual(['timeout']);
  });
});

describe('processes', () => {
  it.each([
    ['dying', /exit code 2\. Its last output:\nerror: unknown option --old, with \[redacted\]$/],
    ['missing', /"no-such-program" was not found/],
    ['mute', /connect_timeout of 0\.2 s/],
    ['unset', /agent\.yaml, line 1: the variable NOT_SET is not set/],
  ])('shows why the %s server is down', async (name, cause) => {
    expect((await resource(`MCP: ${name}`, 'disconnected')).failure).toMatch(cause);
    expect(agent.output).not.toContain('0123456789');
  });

  it('says that a call may have run when its server dies, does not repeat it, and serves the next', async () => {
    const { file, runs } = journal();
    await expect(bot.call('crash', { journal: file, crashes: 1 })).rejects.toMatchObject({
      code: 'OUTCOME_UNKNOWN',
    });
    expect(await textOf(bot.call('search'))).toBe('search of first');
    expect(runs()).toBe(1);
    expect(await outcomesOf(bot, 'crash')).toEqual(['unknown']);
  });

  it('repeats a lost call once if the owner or the tool declares it idempotent', async () => {
    const [once, always] = [journal(), journal()];
    expect(await textOf(bot.call('declared', { journal: once.file, crashes: 1 }))).toBe('declared of first');
    const second = await botOf('MCP: second');
    await expect(second.call('hinted', { journal: always.file, crashes: 9 })).rejects.toMatchObject({
      code: 'OUTCOME_UNKNOWN',
    });
    expect([once.runs(), always.runs()]).toEqual([2, 2]);
  });

  it('restarts a server whose child takes it past the memory limit', async () => {
    const limited = await botOf('MCP: limited');
    const { pid } = await stateOf(limited);
    await limited.call('swell').catch(() => undefined);
    await agent.prints(/MCP: limited: The server used \d+ MB, over its memory_limit_mb of 300/);
    expect((await stateOf(limited)).pid).not.toBe(pid);
    expect(isRunning(pid)).toBe(false);
  });

  it('restarts a server that is stuck in a call that has timed out', async () => {
    const limited = await botOf('MCP: limited');
    await expect(limited.call('spin')).rejects.toMatchObject({ code: 'TIMEOUT' });
    await agent.prints(/MCP: limited: The server answered nothing for 4 s/);
    expect(await limited.call('search')).not.toHaveProperty('isError');
  });
});
