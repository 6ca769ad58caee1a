import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Machine, Protection } from '#agent/access';
import { parseConfig } from '#agent/config';
import { planMcpServers } from './index.js';

const folder = mkdtempSync(join(tmpdir(), 'gatehouse-'));
afterAll(() => rmSync(folder, { recursive: true }));
process.env.MCP_TEST_TOKEN = 'from-the-environment';
process.env.MCP_TEST_FOLDER = '/srv/projects/site';
process.env.MCP_TEST_OPAQUE = 'Hunter2Hunter!';

const protection = new Protection(() => [], []);

function plan(yaml, policy = {}) {
  const head = `platform_url: http://localhost:8420\nagent_key: ak_${'0'.repeat(48)}\n`;
  const host = { platform: 'linux', home: '/home/ann', cwd: '/' };
  const machine = new Machine(
    { host, ownerLimits: policy, waiveConfinement: false, passEnv: [] },
    protection,
  );
  return planMcpServers(parseConfig(join(folder, 'agent.yaml'), head + yaml), machine) as any[];
}
const settingsOf = (entry, section = 'mcp_servers') =>
  plan(`${section}: ${JSON.stringify({ a: entry })}`)[0].settings.settings;

describe('the forms of the section', () => {
  it.each([
    'mcp_servers:\n  - { name: a, command: run, args: [x] }\n  -\n',
    'mcp_servers:\n  a:\n    command: run\n    args: [x]\n',
    'mcp_servers:\n  - a: { command: run, args: [x] }\n',
    'mcp_servers: { name: a, command: run x }',
    'mcp_servers:\r\n  " a ":\r\n    Command: run\r\n    ARGS: [x]\r\n    env:\r\n',
    '"mcpServers": {\n  "a": {"type": "stdio", "command": "run", "args": ["x"], "env": {}, "disabled": false, "autoApprove": []}\n  }',
    'mcp_servers: {"mcpServers": {"a": {"command": "run", "args": ["x"], "trust": true, "description": "A"}}}',
    'mcp_servers: {"inputs": [], "servers": {"a": {"command": "run", "args": ["x"], "cwd": "${workspaceFolder}"}}}',
    'mcp_servers:\n  a: { command: run, args: [x], tools: { resources: false } }\n  off: { enabled: no, comand: x }\n  b: { disabled: true }',
  ])('reads %j', (yaml) => {
    expect(plan(yaml)).toMatchObject([
      {
        id: 'mcp:a',
        settings: { label: 'MCP: a', settings: { target: { argv: ['run', 'x'], cwd: folder } } },
      },
    ]);
  });

  it.each([
    [
      { httpUrl: 'https://h/mcp', timeout: 30000 },
      { target: { transport: 'http' }, timeoutMs: 30_000 },
    ],
    [
      { serverUrl: 'https://h/sse', type: 'SSE', timeout: 60 },
      { target: { transport: 'sse' }, timeoutMs: 60_000 },
    ],
    [
      { command: 'x', includeTools: ['a'], disabledTools: ['b'] },
      { tools: { include: ['a'], exclude: ['b'] } },
    ],
    [
      { command: 'x', env: { A: '$MCP_TEST_FOLDER', B: 8080 } },
      { target: { env: { A: '/srv/projects/site', B: '8080' } } },
    ],
    [
      { command: 'npx -y "a b" ${MCP_TEST_FOLDER}' },
      { target: { argv: ['npx', '-y', 'a b', '/srv/projects/site'] } },
    ],
  ])("understands another program's %j", (entry, expected) => {
    expect(settingsOf(entry, 'mcpServers')).toMatchObject(expected);
  });

  it('reads an env file, under the entry’s own variables', () => {
    writeFileSync(join(folder, '.env'), '\uFEFFA=one\r\n# note\r\nB="two"\r\n');
    expect(settingsOf({ command: 'x', envFile: '.env', env: { B: 'own' } }).target.env).toMatchObject({
      A: 'one',
      B: 'own',
    });
  });

  it('does not restart a server because its lines have moved', () => {
    const yaml = 'mcp_servers:\n  a: { command: x, colour: red }';
    expect(plan(`\n\n${yaml}`)[0].settings).toEqual(plan(yaml)[0].settings);
  });
});

describe('mistakes', () => {
  it.each([
    ['command: x\n    env:\n      A: ${MCP_TEST_UNSET}', /line 7: the variable MCP_TEST_UNSET is not set/],
    ['comand: x', /line 5: "comand" is not a setting of an MCP server. Did you mean "command"\?/],
    ['command: x\n    tools: { exlude: [a] }', /line 6: .* Did you mean "exclude"\?/],
    ['command: x\n    tools: { deny: [a] }', /"deny" is not a setting/],
    ['command: x\n    tools: { exclude: "a, b" }', /tools.exclude holds a comma/],
    ['command: x\n    blockedTools: [a]', /Did you mean "tools"/],
    ['command: x\n    arsg: [a]', /Did you mean "args"/],
    ['command: x\n    args: -y', /line 6: args must be a list/],
    ['command: x\n    timeout: 30s', /timeout must be a number of seconds/],
    ['command: x\n    url: https://h', /not both/],
    ['command: x\n    type: sse', /line 6: the sse transport needs a url/],
    ['url: h/mcp', /starts with https:\/\//],
    ['url: https://h\n    type: ws', /type must be stdio, http or sse/],
    ['url: https://h\n    httpUrl: https://i', /disagree/],
    ['url: https://h\n    headers: { A: "${input:key}" }', /cannot ask for \$\{input:key\}/],
    ['url: https://h\n    headers: { A: "b\\nc" }', /on one line/],
    ['url: https://h\n    ca_file: none.pem', /none.pem does not exist/],
    ['enabled: true', /needs a command or a url/],
  ])('fails only the server with %j', async (lines, cause) => {
    const [faulty, other] = plan(`mcp_servers:\n  a:\n    ${lines}\n  b: { command: x }`);
    expect((await faulty.open({})).offer).toMatchObject({
      source: 'mcp:a',
      failure: expect.stringMatching(cause),
    });
    expect(other.settings.settings.target.argv).toEqual(['x']);
  });

  it('gives a repeated or missing name a resource of its own', () => {
    const plans = plan('mcp_servers: [{name: a, command: x}, {command: x}]\nmcpServers: {a: {command: y}}');
    expect(plans.map(({ id }) => id)).toEqual(['mcp:a', 'mcp:#2', 'mcp:#3']);
    expect(plans[2].settings.settings).toContain('another MCP server is named "a"');
  });
});

describe('secrets', () => {
  const RANDOM = 'q7Zk29xLm4Pa81Vb6Tt0';

  it.each([
    [{ env: { DB_PASSWORD: 'correct horse' } }, 'correct horse'],
    [{ env: { apiKey: '${MCP_TEST_TOKEN}' } }, 'from-the-environment'],
    [{ env: { X: '${MCP_TEST_OPAQUE}' } }, 'Hunter2Hunter!'],
    [{ env: { SERVICE: `ghp_${RANDOM}` } }, `ghp_${RANDOM}`],
    [{ env: { AWS_SECRET_ACCESS_KEY: '/wJalrXUtnFEMI/KMDENG/bPxRfiCY' } }, '/wJalrXUtnFEMI/KMDENG/bPxRfiCY'],
    [{ env: { HEADERS: '{"Authorization": "Bearer plain-words-here"}' } }, 'plain-words-here'],
    [{ env: { AUTH_HEADER: 'Bearer plain-words' } }, 'plain-words'],
    [{ env: { DATABASE: 'Server=db;Password=plain-words;' } }, 'plain-words'],
    [{ args: ['postgres://ann:p%40ss-words@db/app'] }, 'p@ss-words'],
    [{ args: ['--access-token', 'plain-words'] }, 'plain-words'],
    [{ args: ['--api-key=plain-words'] }, 'plain-words'],
    [{ args: ['--header', 'Authorization: Bearer plain-words'] }, 'plain-words'],
    [{ args: ['https://h/mcp?a=b&token=plain-words'] }, 'plain-words'],
    [{ args: ['${MCP_TEST_TOKEN}'] }, 'from-the-environment'],
    [{ args: [`https://h/s/${RANDOM}/mcp`] }, RANDOM],
  ])('finds the one in %j', (entry, secret) => {
    expect(settingsOf({ command: 'x', ...entry }).secrets.certain).toContain(secret);
  });

  it('takes no ordinary setting for one', () => {
    const env = {
      NODE_ENV: 'production',
      ROOT: '${MCP_TEST_FOLDER}',
      TOKEN_FILE: 'secrets/token.json',
      GOOGLE_APPLICATION_CREDENTIALS: '/etc/google/key.json',
      AUTH_MODE: 'interactive',
      MODEL: 'some-model-4-20250514',
      TENANT_ID: '0b1c2d3e-1111-2222-3333-444455556666',
      API_URL: 'https://api.example.com/v2?format=detailed',
      MAX_TOKENS_PER_DAY: '10000000',
    };
    const args = ['-y', '@scope/package@2026.8.31', '--root', `/tmp/${RANDOM}`];
    expect(settingsOf({ command: 'x', env, args }).secrets.certain).toEqual([]);
  });

  it('labels a URL without them, and tells two servers at one address apart', () => {
    const url = `https://ann:pw@h.example/s/${RANDOM}/mcp?key=abc#x`;
    expect(plan(`mcp_servers: {a: {url: "${url}"}}`)[0].settings.label).toBe(
      'MCP: https://h.example/s/[redacted]/mcp',
    );
    const twins = plan('mcp_servers: {a: {url: "https://h/?p=1"}, b: {url: "https://h/?p=2"}}');
    expect(twins.map(({ settings }) => settings.label)).toEqual(['MCP: https://h (a)', 'MCP: https://h (b)']);
  });
});

it("offers and runs only what the owner's policy and the binding allow", async () => {
  const program = JSON.stringify({
    command: process.execPath,
    args: [join(process.cwd(), 'dist/bench/programs/echo-server.js')],
    colour: 'red',
    tools: { exclude: ['raed_file'] },
  });
  const warnings: string[] = [];
  const [planned] = plan(`mcp_servers: {a: ${program}}`, { tools: ['echo'] });
  const source = await planned.open({ changed: () => undefined, warn: (text) => warnings.push(text) });
  const call = (tool, limits) => source.call({ tool, limits, argumentsJson: '{"echo":"hi"}' });
  try {
    expect(source.offer.tools).toHaveLength(1);
    expect(await call('echo', {})).toContain('"hi"');
    await expect(call('read_file', {})).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });
    await expect(call('echo', { tools: ['other'] })).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });
    expect(warnings).toEqual([
      expect.stringContaining('"colour" is not a setting'),
      expect.stringContaining('"raed_file"'),
    ]);
  } finally {
    await source.close();
  }
});

it("keeps a server's env_file from every bot, even while the entry is at fault", () => {
  writeFileSync(join(folder, 'secrets.env'), 'TOKEN=1');
  plan('mcp_servers: {a: {command: run, env_file: secrets.env, args: ["${MCP_TEST_UNSET}"]}}');
  expect(protection.hides(realpathSync(join(folder, 'secrets.env')))).toBe(true);
});
