import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { WebSocketServer } from 'ws';
import manifest from '#package' with { type: 'json' };
import {
  Child,
  cleanUp,
  defer,
  PROJECT_ROOT,
  scratchFolder,
  startServer,
  TestAgent,
  type TestServer,
} from '#testing/harness';
import { killPrograms, Program } from '../support/programs.js';
import { connectAgent, MACHINE_PATH } from './support.js';

const PROGRAM = 'dist/agent/gatehouse-agent.mjs';
const KEY = `ak_${'5a'.repeat(24)}`;
const run = (args: string[], home = scratchFolder()) => new Child(PROGRAM, args, home, {});

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(async () => {
  await killPrograms();
  await cleanUp();
});

test.each([
  [['start'], /agent.yaml does not exist/],
  [['strat'], /Did you mean start/],
  [['start', `--key=${KEY}`], /unknown option '--key=ak_\[redacted\]'/],
  [['setup'], /needs --url, and the key/],
])('%j is a usage error', async (args, message) => {
  const program = run(args);
  expect(await program.exit).toBe(2);
  expect(program.output).toMatch(message);
});

test('a typo in the file given with -c is named with its line', async () => {
  const home = scratchFolder();
  writeFileSync(join(home, 'my.yaml'), `platform_url: ${server.url}\nagentkey: ${KEY}\n`);
  const program = run(['start', '-c', 'my.yaml'], home);
  expect(await program.exit).toBe(2);
  expect(program.output).toBe(
    `${home}/my.yaml, line 2: "agentkey" is not a setting. Did you mean "agent_key"?\n`,
  );
});

test('setup says when it allows plain http', async () => {
  const args = ['setup', '--url', 'http://gatehouse.test', '--allow-plain-http', '--no-start'];
  const program = new Child(PROGRAM, args, scratchFolder(), { env: { GATEHOUSE_AGENT_KEY: KEY } });
  expect(await program.exit).toBe(0);
  expect(program.output).toMatch(/Warning: the URL is plain http.*allow_plain_http: true/);
});

test('prints its connection, its tools and what it does not serve, and nothing for a call', async () => {
  const config = {
    builtins: { file_ops: false, shell_exec: false, browser: false, sandbox: false },
    mesh: { roots: ['~'] },
  };
  const { agent, bot } = await connectAgent(server, { name: 'my-laptop', config });
  await agent.prints(/Connected to http:\S+ as "my-laptop". Tools: system_info\n/);
  await agent.prints(/Warning: .*does not serve "mesh"/);
  const before = agent.output.length;
  await bot.call('system_info');
  await agent.stop();
  expect(agent.output.slice(before)).toMatch(/^\S+ Stopping .*\n\S+ Stopped.\n$/);
});

test("a server's text cannot steer the terminal or forge a line", async () => {
  const text = 'a\u001b[2J\u009b\r\nb\u202e';
  const mock = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) => {
    socket.send(
      JSON.stringify({ type: 'welcome', agentName: text, offlineAfterMs: 60_000, protectedPaths: [] }),
    );
    socket.send(JSON.stringify({ type: 'registered', skipped: [{ source: '', name: text, reason: text }] }));
    socket.close(1011, text);
  });
  defer(() => mock.close());
  await once(mock, 'listening');
  const agent = new TestAgent(`http://127.0.0.1:${(mock.address() as AddressInfo).port}`, KEY);
  await agent.prints(/Lost the link/);
  await agent.stop();
  expect(agent.output).toContain('as "a\\u001b[2J\\u009b\\u000d\\u000ab\\u202e"');
  for (const line of agent.output.trimEnd().split('\n')) expect(line).toMatch(/^\d{4}-[ -~]+$/);
});

test('keeps serving when nobody reads its output any more', async () => {
  const own = await startServer();
  const { agent, answer } = await connectAgent(own);
  agent.process.stdout!.destroy();
  agent.process.stderr!.destroy();
  await own.restart();
  expect(await answer()).toContain(agent.home);
});

test("no binding reaches its settings, its code or the server's data, and its key is blanked", async () => {
  const { agent, bot } = await connectAgent(server);
  const denied = { code: 'PERMISSION_DENIED' };
  for (const path of [agent.configFile, `${agent.configFile}.bak`, join(server.dataDir, 'any')])
    await expect(bot.call('read_file', { path })).rejects.toMatchObject(denied);
  // This edit matches nothing, so the build would survive a failure here.
  const edit = { path: join(PROJECT_ROOT, PROGRAM), old_text: 'no such text, ever', new_text: '' };
  await expect(bot.call('edit_file', edit)).rejects.toMatchObject(denied);

  writeFileSync(join(agent.home, 'notes'), `my key is ${agent.key}`);
  expect(JSON.stringify(await bot.call('read_file', { path: 'notes' }))).toContain('my key is ak_[redacted]');
});

test("the server's package installs offline with npm, and runs on the machine's Node", async () => {
  const home = scratchFolder();
  const response = await fetch(`${server.url}/api/public/agent/gatehouse-agent.tgz`);
  writeFileSync(join(home, 'gatehouse-agent.tgz'), Buffer.from(await response.arrayBuffer()));
  const { key } = await server.admin.call('createAgent', { body: { name: 'by-hand' } });
  const env = { HOME: home, PATH: `${home}/npm/bin:${MACHINE_PATH}`, npm_config_prefix: `${home}/npm` };
  const shell = (line: string) => new Program('sh', ['-c', line], { cwd: home, env });

  // The second time is the upgrade.
  for (let time = 0; time < 2; time++)
    await shell('npm install --global --offline ./gatehouse-agent.tgz').succeeds();
  expect(await shell('gatehouse-agent --version').succeeds()).toBe(`${manifest.version}\n`);
  await shell(`GATEHOUSE_AGENT_KEY=${key} gatehouse-agent setup --url ${server.url} --no-start`).succeeds();
  await shell('gatehouse-agent start').prints(/Connected .* as "by-hand"/);

  const licences = readFileSync(`${home}/npm/lib/node_modules/gatehouse-agent/THIRD-PARTY-LICENSES`, 'utf8');
  for (const name of ['ws', 'yaml', 'zod']) expect(licences).toMatch(new RegExp(`^${name} \\d.*\n\n.`, 'm'));
});
