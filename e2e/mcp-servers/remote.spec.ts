import { cleanUp, startServer, until } from '#testing/harness';
import { cancelled } from './awkward-server.mjs';
import { listen, startAwkward, startModern } from './http-servers.js';
import { callAsText, clientOf, fixture, journal, startSources, textOf } from './support.js';

const SECRET = 'upstream-secret-value';
let server, agent, resource, botOf, awkward, flaky, elsewhere, proxy;

beforeAll(async () => {
  [server, awkward, flaky] = await Promise.all([startServer(), startAwkward(), startAwkward()]);
  const modern = await startModern();
  elsewhere = await listen((_request, response) => response.end());
  const moved = await listen(({ url }, response) =>
    response.writeHead(url === '/locked' ? 401 : 307, { location: `${elsewhere.url}/mcp` }).end(),
  );
  proxy = await listen((_request, response) => response.writeHead(502).end());
  const headers = { Authorization: 'Bearer ${UPSTREAM}' };
  const mcp_servers = {
    json: { url: `${awkward.url}/json?api_key=query-secret-value`, headers },
    stream: { type: 'streamable-http', url: `${awkward.url}/stream`, headers, timeout: 3 },
    fallback: { url: `${awkward.url}/sse`, headers },
    declared: { transport: 'sse', url: `${awkward.url.replace('//', '//ann:p%40ssword-value@')}/sse` },
    flaky: { url: `${flaky.url}/json` },
    moved: { url: `${moved.url}/moved`, headers },
    locked: { url: `${moved.url}/locked` },
    proxied: { url: `${elsewhere.url.replace('127.0.0.1', 'localhost')}/proxied` },
    'modern-http': { url: `${modern.url}/modern` },
    'modern-stdio': fixture('modern'),
  };
  const env = { UPSTREAM: SECRET, HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' };
  ({ agent, resource, botOf } = await startSources(server, { mcp_servers }, { env }));
});
afterAll(cleanUp);

describe.each([
  ['answers in JSON', () => `${awkward.url}/json`],
  ['answers in streams', () => '/stream'],
  ['speaks HTTP+SSE', () => '/sse (fallback)'],
])('a server that %s', (_kind, label) => {
  let bot;
  beforeAll(async () => void (bot = await botOf(label())));

  it('keeps digits and text', async () => {
    const answer = await callAsText(server, bot, 'mirror', '{"id":7960607143101464577}');
    expect(answer).toContain(
      '"structuredContent":{"id":7960607143101464576,"ratio":1.0,"text":"a\u2028报告"}',
    );
    expect(JSON.parse(answer).content[0].text).toContain('"arguments":{"id":7960607143101464577}');
  });

  it("gets its own key and never the bot's, and cannot pass its own on", async () => {
    expect(await textOf(bot.call('mirror', { said: SECRET }))).toContain('"said":"[redacted]"');
    expect(awkward.requests.findLast(({ body }) => body.includes('said')).headers.authorization).toBe(
      `Bearer ${SECRET}`,
    );
    expect(JSON.stringify(awkward.requests)).not.toContain(bot.key);
  });

  it('fails only the call whose result is past the limit', async () => {
    const [over, under] = await Promise.all([17.1e6, 3e6].map((bytes) => bot.call('large', { bytes })));
    expect(over).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('larger than 16 MiB') }],
    });
    expect(under.content[0].text).toHaveLength(1e6);
  });

  it('is told of a cancel', async () => {
    const { file, runs } = journal();
    const before = cancelled.length;
    const cancel = new AbortController();
    const client = await clientOf(server, bot, 'auto');
    const hung = client.callTool({ name: 'hang', arguments: { journal: file } }, { signal: cancel.signal });
    await until('the call runs', runs);
    cancel.abort();
    await expect(hung).rejects.toThrow();
    await until('the cancel arrives', () => cancelled.length > before);
  });

  it('is sent a broken call again only if its tool is idempotent', async () => {
    const [plain, hinted] = [journal(), journal()];
    await expect(bot.call('crash', { journal: plain.file, crashes: 1 })).rejects.toMatchObject({
      code: 'OUTCOME_UNKNOWN',
    });
    expect(await bot.call('hinted', { journal: hinted.file, crashes: 1 })).not.toHaveProperty('isError');
    expect([plain.runs(), hinted.runs()]).toEqual([1, 2]);
  });

  it('runs each call once after it has forgotten the session', async () => {
    const { file, runs } = journal();
    await bot.call('search');
    awkward.forget();
    const results = await Promise.all([1, 2, 3].map(() => bot.call('search', { journal: file })));
    expect(results.filter((result) => result.isError)).toEqual([]);
    expect(runs()).toBe(3);
  });
});

it.each([
  [
    { status: 400, code: -32603 },
    { isError: true, content: [{ text: 'MCP error -32603: No such session id' }] },
  ],
  [{ status: 413 }, { isError: true, content: [{ text: expect.stringContaining('HTTP 413') }] }],
  [{ status: 429 }, { code: 'RATE_LIMITED' }],
  [{ status: 502 }, { code: 'OUTCOME_UNKNOWN' }],
])('sends a call only once that is answered with %j', async (args, outcome) => {
  const bot = await botOf(`${awkward.url}/json`);
  // An earlier test may have left the session forgotten.
  await bot.call('search');
  expect(await bot.call('search', args).catch((error) => error)).toMatchObject(outcome);
  expect(awkward.requests.filter(({ body }) => body.includes(`"status":${args.status}`))).toHaveLength(1);
});

it('passes on progress from a stream, and answers the requests in it', async () => {
  const client = await clientOf(server, await botOf('/stream'), 'legacy');
  const heard: number[] = [];
  const onprogress = ({ progress }) => void heard.push(progress);
  await client.callTool({ name: 'steps', arguments: { count: 2, pause: 20, label: 'x' } }, { onprogress });
  expect(heard).toEqual([1, 2]);
  expect(JSON.parse(await textOf(client.callTool({ name: 'ask' })))).toMatchObject([
    { result: {} },
    { error: {} },
  ]);
});

it("names a resource without its URL's login and query, and sends the login as a header", async () => {
  expect((await resource('(declared)')).name).toBe(`[${agent.name}] MCP: ${awkward.url}/sse (declared)`);
  expect(awkward.requests.map(({ headers }) => headers.authorization)).toContain(
    `Basic ${btoa('ann:p@ssword-value')}`,
  );
  expect(agent.output).not.toMatch(/secret-value|ssword-value/);
});

it('holds a call while its server restarts, and shows the cause when it stays away', async () => {
  const bot = await botOf(`${flaky.url}/json`);
  const { file, runs } = journal();
  flaky.stop();
  const held = bot.call('search', { journal: file });
  expect((await resource(`${flaky.url}/json`, 'disconnected')).failure).toContain('ECONNREFUSED');
  await expect(bot.call('search')).rejects.toMatchObject({ code: 'AGENT_NOT_CONNECTED' });
  await flaky.resume();
  expect(await held).not.toHaveProperty('isError');
  expect(runs()).toBe(1);
});

it('follows no redirect to another origin', async () => {
  expect((await resource('/moved', 'disconnected')).failure).toContain(
    `Redirect to ${elsewhere.url}/mcp not followed`,
  );
  expect(elsewhere.requests).toEqual([]);
});

it('says when a server wants a login', async () => {
  expect((await resource('/locked', 'disconnected')).failure).toContain('HTTP 401. Check its headers');
});

it('goes through HTTP_PROXY, but for what NO_PROXY names', async () => {
  expect((await resource('/proxied', 'disconnected')).failure).toContain('502');
  expect(new Set(proxy.requests.map(({ url }) => url))).toEqual(
    new Set([`http://localhost:${elsewhere.port}/proxied`]),
  );
});

describe.each(['/modern', 'modern-stdio'])('the 2026-07-28 server at %s', (label) => {
  it.each(['legacy', 'auto'] as const)(
    'gives a list and a result that a client in %s mode accepts',
    async (mode) => {
      const client = await clientOf(server, await botOf(label), mode);
      expect((await client.listTools()).tools.map(({ name }) => name)).toContain('cities');
      const result = await client.callTool({ name: 'cities', arguments: { region: 'Zürich' } });
      expect(result).toMatchObject({
        content: [{ text: 'Zürich' }],
        structuredContent: { result: ['Zürich'] },
      });
    },
  );

  it('reports a change of its tools', async () => {
    const bot = await botOf(label);
    expect(await bot.call('grow')).not.toHaveProperty('resultType');
    await until('the tool is listed', async () => (await bot.toolNames()).includes('grown'));
  });
});
