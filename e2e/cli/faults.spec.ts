import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CONTROL, mockServer, user } from './support.js';

// What the real server cannot be made to do on demand.

const HOSTILE = 'a\u001b]0;title\u0007\u009b2J\r\nb\u202e';
const ID = '01900000-0000-7000-8000-000000000001';

const page = (items, nextCursor = null) => ({ items, nextCursor });
const bot = (name) => ({
  id: ID,
  name,
  enabled: true,
  maskedKey: 'bk_…',
  createdAt: '2027-01-01T00:00:00.000Z',
});
const item = (cursor, more = {}) => ({
  id: cursor,
  cursor,
  at: '2027-01-01T00:00:00.000Z',
  action: 'tool.call',
  outcome: 'ok',
  actor: { name: 'bot' },
  ...more,
});
const refusal =
  (status, code, message = 'No.') =>
  (response) =>
    response.writeHead(status).end(JSON.stringify({ error: true, code, message, requestId: 'r1' }));
const cursors = (requests) => requests.map(({ url }) => /cursor=(\w+)/.exec(url)?.[1]);

describe('failures', () => {
  test.each([
    [400, 'INVALID_PARAM', 2],
    [401, 'UNAUTHENTICATED', 3],
    [403, 'PERMISSION_DENIED', 4],
    [404, 'NOT_FOUND', 5],
    [409, 'CONFLICT', 6],
    [429, 'RATE_LIMITED', 7],
    [503, 'UNAVAILABLE', 7],
    [500, 'INTERNAL', 1],
  ])('%i %s exits with %i', async (status, code, exitCode) => {
    const { cli } = await mockServer(refusal(status, code));
    const result = await cli.run('--json', 'bots', 'list');
    expect(result).toMatchObject({ code: exitCode, stdout: '' });
    expect(JSON.parse(result.stderr)).toEqual({ error: true, code, message: 'No.', requestId: 'r1' });
  });

  test('a closed port and another program are told apart', async () => {
    const { cli, close, url } = await mockServer((response) => response.end('<html>'));
    expect(await cli.run('whoami')).toMatchObject({
      code: 7,
      stderr: expect.stringContaining('not from Gatehouse'),
    });
    close();
    expect(await cli.run('whoami')).toMatchObject({
      code: 7,
      stderr: expect.stringContaining(`Cannot reach the server at ${url}: connect ECONNREFUSED`),
    });
  });

  test.each([
    [['agents'], 'Name a command.'],
    [['agnets'], 'Did you mean agents?'],
    [['agents', 'show'], "missing required argument 'agent'"],
    [['audit', 'list', '--limit', '1.5'], 'from 1 to 999999999. See --help.'],
    [['audit', 'list', '--outcome', 'fine'], 'Allowed choices are'],
    [['audit', 'list', '--bot', ''], '--bot is empty.'],
    [['audit', 'export', '--format', 'csv'], 'CSV needs --output'],
    [['bindings', 'create', 'a', 'b', '--path', '/a', '/b'], 'too many arguments'],
    [['bindings', 'create', 'a', 'b', '--tool', 'x', '--none', 'tools'], 'Use only one of'],
    [['bindings', 'update', 'a', 'b', '--allow', 'repos'], '--allow DIMENSION=PATTERN'],
    [['bindings', 'update', 'a', 'b'], 'Say what to change'],
    [['login', '--password', 'secret'], 'unknown option'],
    [['login', 'localhost:8420'], 'http or https'],
  ])('%j is refused before any request', async (args, message) => {
    const { cli, requests } = await mockServer();
    const { code, stdout, stderr } = await cli.run(...args, '--json');
    expect({ code, stdout, requests }).toEqual({ code: 2, stdout: '', requests: [] });
    expect(JSON.parse(stderr)).toEqual({
      error: true,
      code: 'INVALID_PARAM',
      message: expect.stringContaining(message),
      requestId: null,
    });
  });
});

describe('output', () => {
  test("the server's text cannot act on the terminal, and JSON keeps its value", async () => {
    const bots = page([bot(HOSTILE)]);
    const record = item('1', { tool: HOSTILE, arguments: { [HOSTILE]: HOSTILE } });
    const { cli } = await mockServer(bots, bots, page([record]), record, refusal(409, 'CONFLICT', HOSTILE));
    const table = await cli.text('bots', 'list');
    const json = await cli.text('bots', 'list', '--json');
    const others = [await cli.text('audit', 'list'), await cli.text('audit', 'show', ID)];
    const { stderr } = await cli.run('whoami');

    for (const text of [table, json, ...others, stderr]) {
      expect(text).toContain('a\\u001b]0;title');
      expect(text).not.toMatch(CONTROL);
    }
    expect(table.trimEnd().split('\n')).toHaveLength(2);
    expect(JSON.parse(json).items[0].name).toBe(HOSTILE);
  });

  test('a reader that leaves early is no failure', async () => {
    const { cli } = await mockServer(page(Array(10_000).fill(bot('a'))));
    const { child, ended } = cli.start('bots', 'list');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });

  test('but it does not hide a log that failed to verify', async () => {
    const { cli } = await mockServer({ report: { ok: false, records: 1, chains: 1, problems: [] } });
    const { child, ended } = cli.start('audit', 'verify');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 8 });
  });
});

describe('the audit log', () => {
  test('list reads on through short and empty pages', async () => {
    const { cli, requests } = await mockServer(page([item('a')], 'x'), page([], 'y'), page([item('b')], 'z'));
    expect(await cli.json('audit', 'list', '--limit', '2')).toEqual(page([item('a'), item('b')], 'z'));
    expect(cursors(requests)).toEqual([undefined, 'x', 'y']);
    expect(requests.at(-1).url).toContain('limit=1');
  });

  test('tail keeps its place through empty pages and outages, and stops when its token dies', async () => {
    const { cli, requests } = await mockServer(
      page([item('b'), item('a')]),
      page([], 'x'),
      (response) => response.writeHead(502).end('Bad gateway'),
      refusal(503, 'UNAVAILABLE'),
      page([item('c')]),
      refusal(401, 'UNAUTHENTICATED'),
    );
    const { code, stdout } = await cli.run('audit', 'tail', '--json');
    expect(stdout).toBe(['a', 'b', 'c'].map((cursor) => `${JSON.stringify(item(cursor))}\n`).join(''));
    expect(cursors(requests)).toEqual([undefined, 'b', 'x', 'x', 'x', 'c']);
    expect(code).toBe(3);
  });

  test.each([
    [[], 'What was printed is incomplete'],
    [['--output', 'log.jsonl'], 'No file was written'],
  ])('a cut export fails: %j', async (args, message) => {
    const { cli } = await mockServer((response) =>
      response.setHeader('content-type', 'application/x-ndjson').write('{}\n', () => response.destroy()),
    );
    expect(await cli.run('audit', 'export', ...args)).toMatchObject({
      code: 7,
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(cli.home)).toEqual([]);
  });

  test('a check that ends without its report is no pass', async () => {
    const { cli } = await mockServer({ records: 1, expected: 2 });
    expect(await cli.run('audit', 'verify')).toMatchObject({ code: 7, stdout: '' });
  });

  test("a proxy's sign-in page is not saved as an export", async () => {
    const { cli } = await mockServer((response) =>
      response.setHeader('content-type', 'text/html').end('<html>'),
    );
    expect(await cli.run('audit', 'export', '--output', 'log.jsonl')).toMatchObject({ code: 7 });
    expect(readdirSync(cli.home)).toEqual([]);
  });
});

describe('the login file', () => {
  function userWith(content) {
    const cli = user();
    mkdirSync(dirname(cli.loginFile), { recursive: true });
    writeFileSync(cli.loginFile, content);
    return cli;
  }

  test('may have a BOM, CRLF and stray spaces', async () => {
    const { url, requests } = await mockServer(page([]));
    await userWith(`\ufeff{\r\n"url": " ${url}/ ",\r\n"token": " t1 "\r\n}\r\n`).text('bots', 'list');
    expect(requests).toMatchObject([{ authorization: 'Bearer t1' }]);
  });

  test('its token goes to no other address', async () => {
    const [own, other] = [await mockServer(), await mockServer()];
    const cli = userWith(JSON.stringify({ url: own.url, token: 't1' }));
    for (const url of [other.url, `${own.url}/other`]) {
      expect(await cli.with({ GATEHOUSE_URL: url }).run('whoami')).toMatchObject({
        code: 3,
        stderr: expect.stringContaining(`You are signed in to ${own.url}, but`),
      });
    }
    expect([...own.requests, ...other.requests]).toEqual([]);
  });

  test.each(['', 'null', '{"token": secret}', '{"token": "secret"}'])(
    '%j is named, and can be removed',
    async (text) => {
      const cli = userWith(text);
      const { code, stderr } = await cli.run('whoami');
      expect(code).toBe(3);
      expect(stderr).toContain(cli.loginFile);
      expect(stderr).not.toContain('secret');
      await cli.text('logout');
      expect(readdirSync(dirname(cli.loginFile))).toEqual([]);
    },
  );
});

test("a command does not load Node's fetch, which would take most of its time", async () => {
  const { cli } = await mockServer(page([]));
  const preload = join(cli.home, 'report.cjs');
  writeFileSync(preload, "process.on('exit', () => console.log(process.moduleLoadList.join()));");
  const loaded = await cli.with({ NODE_OPTIONS: `--require "${preload}"` }).text('agents', 'list');
  expect(loaded).toContain('_http_client');
  expect(loaded).not.toContain('undici');
});
