import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expandVariables, parseConfig } from '#agent/config';
import { addServers, CLIENTS, masked, planImport } from './index.js';
import { literal } from './variables.js';

const HEAD = `platform_url: http://127.0.0.1:8420\nagent_key: ak_${'5a'.repeat(24)}\n`;
let home;
beforeEach(() => (home = mkdtempSync(join(tmpdir(), 'gatehouse-'))));
afterEach(() => rmSync(home, { recursive: true }));

function plan(files, { yaml = '', platform = 'linux', env = {}, ...selection }: any = {}) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const around = { home, project: join(home, 'app'), platform, env };
  return planImport(parseConfig('agent.yaml', HEAD + yaml), around, {
    clients: Object.keys(CLIENTS),
    only: [],
    ...selection,
  });
}
const servers = (...args: Parameters<typeof plan>) => {
  const { candidates, problems } = plan(...args);
  expect(problems).toEqual([]);
  return Object.fromEntries(candidates.map(({ name, server, notes }) => [name, server ?? notes[0]]));
};

test.each([
  ['linux', '.config/Claude'],
  ['darwin', 'Library/Application Support/Claude'],
])('Claude Desktop on %s expands nothing', (platform, folder) => {
  const mcpServers = { a: { command: 'npx', args: ['${AUTH}', 80], env: { PORT: 1 } } };
  expect(servers({ [`${folder}/claude_desktop_config.json`]: { mcpServers } }, { platform })).toEqual({
    a: { command: 'npx', args: ['$${AUTH}', '80'], env: { PORT: '1' } },
  });
});

test("Claude Code's three scopes, with no other project's", () => {
  const app = join(home, 'app');
  const projects = {
    [app]: { mcpServers: { local: { command: 'l' } }, disabledMcpjsonServers: ['shared'] },
    '/elsewhere': { mcpServers: { other: { command: 'o' } } },
  };
  const user = { type: 'sse', url: 'http://h/${P:-x}', timeout: 90_000 };
  expect(
    servers({
      '.claude.json': { projects, mcpServers: { user } },
      'app/.mcp.json': { mcpServers: { shared: { command: './s' } } },
    }),
  ).toEqual({
    local: { command: 'l', cwd: app },
    shared: { command: './s', cwd: app, enabled: false },
    user: { url: 'http://h/${P:-x}', transport: 'sse', timeout: 90 },
  });
});

test("the editors' variables and inputs, in a file with a BOM, CRLF, comments and final commas", () => {
  const app = join(home, 'app');
  const text = `\uFEFF// mine\r\n{"servers": {"a": {"command": "x", "envFile": ".env", /* b */\r\n
    "args": ["\${workspaceFolder}\${/}s", "\${userHome}", "\${K}",], "env": {"K": "\${input:api-key}", "E": "\${env:E}"}},
    "asks": {"command": "\${command:pick}"}, "boxed": {"command": "b", "sandboxEnabled": true}}}`;
  const mcpServers = {
    global: { command: 'x', args: ['${workspaceFolder}'] },
    oauth: { url: 'https://h', auth: { CLIENT_ID: 'i' } },
  };
  expect(servers({ 'app/.vscode/mcp.json': text, '.cursor/mcp.json': { mcpServers } })).toEqual({
    a: {
      command: 'x',
      args: [`${app}/s`, home, '$${K}'],
      env: { K: '${INPUT_API_KEY}', E: '${E}' },
      env_file: `${app}/.env`,
      cwd: app,
    },
    asks: expect.stringContaining('only the editor can work out ${command:pick}'),
    boxed: { command: 'b', cwd: app, enabled: false },
    global: expect.stringContaining('belongs to no project'),
    oauth: expect.stringContaining('OAuth'),
  });
});

test('Codex, Gemini CLI and Hermes', () => {
  const files = {
    'codex/config.toml': `\uFEFF[mcp_servers.c]\r\ncommand = "c"\r\nenv_vars = ["A"]\r\nstartup_timeout_ms = 20000\r\nenabled_tools = ["x"]\r\ndisabled_tools = ["y"]
[mcp_servers.d]\nurl = "http://d"\nbearer_token_env_var = "T"\nenv_http_headers = { X = "V" }\ntool_timeout_sec = 5.5\nenabled = false`,
    '.gemini/settings.json': {
      mcpServers: {
        g: { httpUrl: 'http://g', headers: { K: '$KEY' }, timeout: 30_000, excludeTools: ['rm'] },
        Off: { url: 'http://o/sse' },
      },
    },
    '.gemini/mcp-server-enablement.json': { off: { enabled: false } },
    '.hermes/config.yaml':
      'mcp_servers:\n  h:\n    command: h\n    args: [007]\n    timeout: 120\n    tools: {include: one, exclude: [one]}\n',
  };
  expect(servers(files, { env: { CODEX_HOME: join(home, 'codex') } })).toEqual({
    c: { command: 'c', env: { A: '${A:-}' }, connect_timeout: 20, tools: { include: ['x'], exclude: ['y'] } },
    d: {
      url: 'http://d',
      headers: { X: '${V}', Authorization: 'Bearer ${T}' },
      timeout: 5.5,
      enabled: false,
    },
    g: { url: 'http://g', headers: { K: '${KEY}' }, timeout: 30, tools: { exclude: ['rm'] } },
    Off: { url: 'http://o/sse', transport: 'sse', enabled: false },
    h: { command: 'h', args: ['007'], timeout: 120, tools: { include: ['one'] } },
  });
});

test('a filter that would exclude less here is not carried over', () => {
  const yaml = 'mcp_servers: {h: {command: h, tools: {exclude: ["drop_v?"]}}}';
  expect(servers({ '.hermes/config.yaml': yaml })).toEqual({ h: expect.stringContaining('only *') });
});

test('a broken file is named by its line, quotes nothing, and stops no other', () => {
  const { candidates, problems } = plan({
    '.claude.json': '{\n"mcpServers": hunter2}',
    '.codex/config.toml': '\n\nkey = hunter2',
    '.hermes/config.yaml': 'a: b\nc: hunter2: d',
    '.cursor/mcp.json': { mcpServers: { good: { command: 'g' }, bad: 7 } },
  });
  expect(problems.map((text) => text.replace(home, ''))).toEqual([
    '/.claude.json, line 2: this is not valid JSON.',
    '/.codex/config.toml, line 3: this is not valid TOML.',
    '/.hermes/config.yaml, line 2: this is not valid YAML.',
  ]);
  expect(candidates.map(({ outcome }) => outcome)).toEqual(['add', 'unfit']);
});

test('repeats, twins, clashes and Gatehouse itself', () => {
  const mcpServers = {
    same: { command: 'a', env: { T: 'secret' } },
    twin: { url: 'http://b' },
    taken: { command: 'other' },
    self: { command: 'npx', args: ['mcp-remote', 'http://localhost:8420/mcp'] },
    near: { url: 'http://localhost:8420/mcp2' },
  };
  const yaml =
    'mcp_servers:\n  - {name: same, command: a, env: {T: "${T}"}}\nmcpServers: {taken: {url: "http://b"}}\n';
  const outcomes = (options) =>
    plan({ '.cursor/mcp.json': { mcpServers } }, { yaml, ...options }).candidates.map(
      (found) => found.outcome,
    );
  expect(outcomes({})).toEqual(['present', 'present', 'clash', 'unfit', 'add']);
  expect(outcomes({ only: ['taken'], as: 'free' })).toEqual(['add']);
});

test.each([
  [
    ['--api-key', 'hunter2', '/srv/notes'],
    ['--api-key', '***', '/srv/notes'],
  ],
  [
    ['--token=hunter2', '-e', 'DB_PASSWORD=hunter2'],
    ['--token=***', '-e', 'DB_PASSWORD=***'],
  ],
  [
    ['postgres://me:hunter2@db/x', 'https://h/mcp?k=hunter2'],
    ['postgres://***@db/x', 'https://h/mcp?k=***'],
  ],
  [
    ['--header', 'Authorization: Bearer hunter2', '{"apiKey":"hunter2"}'],
    ['--header', '***', '{"apiKey":***'],
  ],
  [
    ['run --token hunter2', 'https://h/a1b2c3d4e5f6a7b8c9d0e1/sse'],
    ['run --token ***', 'https://h/***/sse'],
  ],
  [['-y', '@modelcontextprotocol/server-filesystem', '--token', '${T}'], undefined],
])('the preview of %j', (args, shown = args) => {
  const env = { A: 'hunter2', B: '${B}', C: '${C:-hunter2}' };
  expect(masked({ command: 'x', args, env })).toEqual({
    command: 'x',
    args: shown,
    env: { A: '***', B: '${B}', C: '***' },
  });
});

describe('adding to agent.yaml', () => {
  const added = new Map<string, any>([['new', { command: 'n', timeout: 5 }]]);
  const add = (yaml) => addServers('agent.yaml', HEAD + yaml, added).slice(HEAD.length);

  test.each([
    ['# end', '# end\n\nmcp_servers:\n  new:\n    command: n\n    timeout: 5\n'],
    [
      'mcp_servers: # none\nname:   x\n',
      'mcp_servers: # none\n  new:\n    command: n\n    timeout: 5\nname:   x\n',
    ],
    ['mcp_servers: []  # none\n', undefined],
    [
      'mcp_servers:\n- {name: a,   url: u} # one\n\n# next\nname:   x\n',
      'mcp_servers:\n- {name: a,   url: u} # one\n- name: new\n  command: n\n  timeout: 5\n\n# next\nname:   x\n',
    ],
    [
      'mcp_servers:\r\n    a:\r\n        url:   u # one\r\nname: x',
      'mcp_servers:\r\n    a:\r\n        url:   u # one\r\n    new:\r\n      command: n\r\n      timeout: 5\r\nname: x\r\n',
    ],
  ])(
    '%j keeps every line',
    (before, after = 'mcp_servers:  # none\n  - name: new\n    command: n\n    timeout: 5\n') => {
      expect(add(before)).toBe(after);
    },
  );

  test('a section in braces keeps its comments', () => {
    expect(add('mcp_servers: {a: {url: u}} # one\n')).toBe(
      'mcp_servers: { a: { url: u }, new: { command: n, timeout: 5 } } # one\n',
    );
  });

  test('a section that is neither a list nor a map is refused', () => {
    expect(() => add('mcp_servers: wiki\n')).toThrow(/line 3: make mcp_servers a list or a map/);
  });

  test('any literal text reaches the server as it was', () => {
    const pieces = fc.constantFrom(
      '${A}',
      '$',
      '${A:-b}',
      '{',
      '}',
      ' ',
      '\n',
      '#',
      ': ',
      '"',
      "'",
      '\\',
      '*',
      'é',
      '- ',
    );
    const property = fc.property(
      fc.array(fc.string({ unit: pieces })),
      fc.constantFrom('', 'mcp_servers: {a: {url: u}}\n'),
      (args, yaml) => {
        const text = addServers(
          'a.yaml',
          HEAD + yaml,
          new Map([['s', { command: 'c', args: args.map(literal) }]]),
        );
        const { s } = parseConfig('a.yaml', text).sections.mcp_servers.value as any;
        expect(s.args.map((word) => expandVariables(word, undefined, {}))).toEqual(args);
      },
    );
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});
