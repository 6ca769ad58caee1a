import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import {
  cleanUp,
  defer,
  PROJECT_ROOT,
  scratchFolder,
  startServer,
  TestAgent,
  type TestServer,
  until,
} from '#testing/harness';
import { killPrograms, Program } from '../support/programs.js';
import { change, defaultConfig, launch, report, run, save } from './care-support.js';
import { connectAgent, isRunning, startLongCall } from './support.js';

const builtins = { sandbox: false, browser: false };
const config = { builtins, waive_confinement: true };
const FILESYSTEM = join(PROJECT_ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const UNKNOWN_KEY = `ak_${'5a'.repeat(24)}`;

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(async () => {
  await killPrograms();
  await cleanUp();
});

const newKey = async (name) => (await server.admin.call('createAgent', { body: { name } })).key;

describe('a saved file', () => {
  test('takes effect while a call runs, and a broken one changes nothing', async () => {
    const connected = await connectAgent(server, { config });
    const { agent, bot } = connected;
    const call = await startLongCall(connected);
    const good = fs.readFileSync(agent.configFile, 'utf8');
    save(agent.configFile, 'polcy: {}\n');
    await agent.prints(/the earlier settings stay in force: .*line 1: "polcy" is not a setting/);
    expect(await report(agent.home, ['status'])).toMatchObject({
      exit: 4,
      configError: expect.stringContaining('polcy'),
    });
    await bot.call('system_info');

    // As a manager of dotfiles would have it.
    save(join(agent.home, 'kept.yaml'), {
      ...JSON.parse(good),
      builtins: { ...builtins, shell_exec: false, file_ops: false },
    });
    fs.rmSync(agent.configFile);
    fs.symlinkSync('../kept.yaml', agent.configFile);
    await agent.prints(/Z Tools: system_info\n/);
    call.release();
    expect(JSON.stringify(await call.outcome)).toContain('finished');
    expect((await run(agent.home, ['status'])).exit).toBe(0);
    expect(agent.output.match(/Connected/g)).toHaveLength(1);
  });

  test('with another key dials again once the running call has its answer', async () => {
    const connected = await connectAgent(server, { config });
    const call = await startLongCall(connected);
    change(connected.agent.configFile, { agent_key: await newKey('second') });
    await connected.agent.prints(/The way to the server has changed/);
    call.release();
    expect(JSON.stringify(await call.outcome)).toContain('finished');
    await connected.agent.prints(/Connected .* as "second"/);
  });
});

test('an imported server is down until agent.env has its variable, which no bot can read', async () => {
  const { agent, bot } = await connectAgent(server, { config });
  const { home } = agent;
  const files = { command: process.execPath, args: [FILESYSTEM, '${env:NOTES}'], env: { TOKEN: 'hunter2' } };
  save(join(home, '.cursor/mcp.json'), { mcpServers: { files } });
  const before = fs.readFileSync(agent.configFile, 'utf8');
  const preview = await run(home, ['import']);
  expect(preview.output).toMatch(/\+ files: .*"TOKEN":"\*\*\*".*needs NOTES.*Nothing was written/s);
  expect(fs.readFileSync(agent.configFile, 'utf8')).toBe(before);

  expect(await report(home, ['import', '--apply'])).toMatchObject({ exit: 0, written: true });
  expect(await report(home, ['import', '--apply'])).toMatchObject({
    written: false,
    servers: [{ outcome: 'present' }],
  });
  expect(fs.readFileSync(`${agent.configFile}.bak`, 'utf8')).toBe(before);
  await agent.prints(/Warning: MCP: files is down: .*NOTES is not set/);
  const status = await run(home, ['status']);
  expect(status).toEqual({ exit: 4, output: expect.stringMatching(/MCP: files: down\n.*NOTES is not set/) });
  expect((await run(home, ['doctor'])).output).toMatch(
    /FAILED +source +MCP: files: .*\n +Remedy: Add NAME=value/,
  );

  const envFile = join(home, '.gatehouse/agent.env');
  save(envFile, `\uFEFF# mine\r\nexport NOTES="${home}"\r\n`);
  await agent.prints(/MCP: files works again/);
  await agent.prints(/Tools: .*read_text_file/);
  expect(agent.output.match(/is down/g)).toHaveLength(1);
  await expect(bot.call('read_file', { path: envFile })).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });
});

test('a signal ends the first wait for a source, and the agent never dials', async () => {
  const mcp_servers = { mute: { command: 'sh', args: ['-c', 'touch started; exec sleep 600'] } };
  const agent = new TestAgent(server.url, await newKey('waiting'), { config: { builtins, mcp_servers } });
  await until('the source has started', () => fs.existsSync(join(agent.home, '.gatehouse/started')));
  expect(await agent.stop()).toBe(0);
  expect(agent.output).not.toContain('Connected');
});

test('two agents of one user are told apart, and a file is served once', async () => {
  const connected = await connectAgent(server, { name: 'first', config: { ...config, name: 'Desk' } });
  const { home, process: first, configFile } = connected.agent;
  const other = ['-c', 'my other.yaml'];
  save(join(home, 'my other.yaml'), { platform_url: server.url, agent_key: await newKey('other'), builtins });
  defer(() => run(home, ['stop', '--now', ...other]));
  expect((await run(home, ['restart', ...other])).output).toContain('runs in the background');
  expect(await report(home, ['status', ...other])).toMatchObject({
    exit: 0,
    nameOnServer: 'other',
    startedBy: 'background',
  });
  expect((await run(home, ['status'])).output).toMatch(
    /Desk \("first" on the server\).*in the foreground.*agent: 9 tools/s,
  );
  expect((await run(home, ['logs', '-n', '1', ...other])).output).toMatch(
    /^\S+ Connected .* as "other".*\n$/,
  );

  fs.symlinkSync(configFile, join(home, 'alias.yaml'));
  expect(await run(home, ['start', '-c', 'alias.yaml'])).toEqual({
    exit: 4,
    output: expect.stringContaining(`(process ${first.pid}, foreground)`),
  });

  const follower = launch(home, ['logs', '-f', '--json']);
  await follower.prints(/"message":"Connected/);
  const call = await startLongCall(connected);
  const stop = launch(home, ['stop']);
  await follower.prints(/Stopping once running calls finish/);
  expect(await report(home, ['status'])).toMatchObject({ exit: 1, link: 'stopping' });
  call.release();
  expect(JSON.stringify(await call.outcome)).toContain('finished');
  expect([await stop.exit, await connected.agent.exit]).toEqual([0, 0]);
  expect(await report(home, ['status'])).toMatchObject({
    exit: 3,
    running: false,
    others: [join(home, 'my other.yaml')],
  });
});

test('stop spares a stranger that has the process id of a killed agent', async () => {
  const { agent } = await connectAgent(server, { config });
  await agent.stop('SIGKILL');
  const stranger = new Program('sleep', ['600']).child.pid!;
  const folder = join(agent.home, '.gatehouse');
  const record = JSON.parse(fs.readFileSync(join(folder, `run/${agent.process.pid}.json`), 'utf8'));
  save(join(folder, `run/${stranger}.json`), { ...record, pid: stranger });
  save(join(folder, 'agent.pid'), `${stranger}\n`);
  expect((await run(agent.home, ['stop'])).output).toContain('No agent is running');
  expect(isRunning(stranger)).toBe(true);
});

describe('doctor', () => {
  async function examine(settings, options = {}) {
    const home = scratchFolder();
    save(defaultConfig(home), {
      platform_url: server.url,
      agent_key: UNKNOWN_KEY,
      builtins: { ...builtins, shell_exec: false },
      ...settings,
    });
    const { exit, checks } = await report(home, ['doctor'], options);
    const having = (wanted) => checks.filter(({ status }) => status === wanted);
    expect([exit, having('failed').length]).toEqual([1, 1]);
    const [{ check, message, remedy }] = having('failed');
    return `${check}: ${message} | ${remedy} | ${having('skipped').map((found) => found.check)}`;
  }

  test('checks the key of a running agent, and leaves its link and the audit log alone', async () => {
    const connected = await connectAgent(server, { config });
    const { agent } = connected;
    const call = await startLongCall(connected);
    const denials = () => server.admin.call('listAudit', { query: { outcome: 'denied' } });
    const before = await denials();
    fs.chmodSync(agent.configFile, 0o644);
    const { exit, output } = await run(agent.home, ['doctor']);
    expect(output).toMatch(
      /mode 644.*chmod 600.*ok +key .*ok +process .*warning +confinement +Confinement is waived/s,
    );
    expect(exit).toBe(0);
    call.release();
    expect(JSON.stringify(await call.outcome)).toContain('finished');
    expect(await denials()).toEqual(before);
  });

  test('names one cause, with its remedy, and skips the symptoms', async () => {
    expect(await examine({ polcy: {} })).toMatch(/^config: .*Did you mean "policy"/);
    expect(await examine({})).toMatch(/^key: .*does not know.*regenerate/);
    expect(await examine({ platform_url: server.url.replace('http', 'https') })).toMatch(
      /^tls: .*does not speak TLS.*\| key$/,
    );
    // A resolver that knows no name, so that no real one is asked.
    const resolver = `import dns from 'node:dns'; dns.promises.lookup = async () => { throw new Error('ENOTFOUND'); };`;
    const nodeArguments = ['--import', `data:text/javascript,${encodeURIComponent(resolver)}`];
    expect(await examine({ platform_url: 'https://gatehouse.invalid' }, { nodeArguments })).toMatch(
      /^dns: .*ENOTFOUND.*\| connection,tls,key$/,
    );
  });

  test('tells a proxy that refuses from one that is down', async () => {
    const proxy = createServer().on('connect', (_, socket) =>
      socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n'),
    );
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const env = { HTTPS_PROXY: `http://me:hunter2@127.0.0.1:${(proxy.address() as AddressInfo).port}` };
    const settings = { platform_url: 'https://gatehouse.invalid' };
    expect(await examine(settings, { env })).toMatch(
      /^proxy: 127\S+ opens no tunnel to the server: HTTP 403.*\| tls,key$/,
    );
    await once(proxy.close(), 'close');
    expect(await examine(settings, { env })).toMatch(/^connection: 127.*ECONNREFUSED.*NO_PROXY/);
  });
});
