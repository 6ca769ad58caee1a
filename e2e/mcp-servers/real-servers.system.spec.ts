import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { jest } from '@jest/globals';
import { cleanUp, defer, PROJECT_ROOT, scratchFolder, startServer, until } from '#testing/harness';
import { createCertificates } from '../agent/certificates.js';
import { closeNetwork, startForwardProxy } from '../agent/network.js';
import { listen, startAwkward } from './http-servers.js';
import { callAsText, clientOf, startSources, textOf } from './support.js';

const PYTHON_SDK = 'mcp==2.4.1';
const EVERYTHING = join(PROJECT_ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const here = (file) => join(PROJECT_ROOT, 'e2e/mcp-servers', file);
let server, agent, resource, botOf, files, streamable, proxy, labels;

/** Runs a server on a port that was free a moment ago, and can run it there again. */
async function serve(command, argsFor) {
  const { url, port, stop } = await listen(() => undefined);
  stop();
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), PORT: String(port) };
  const start = async () => {
    const child = spawn(command, argsFor(String(port)), { env, stdio: 'ignore' });
    defer(() => child.kill('SIGKILL'));
    await until(`${url} listens`, () => fetch(url).then(Boolean, () => false));
    return child;
  };
  return { url, start, child: await start() };
}

const everythingOver = (transport) =>
  serve(process.execPath, () => ['--import', here('loopback-only.mjs'), EVERYTHING, transport]);

/** npx finds the pinned package in the project, and so needs no registry. */
const throughNpx = (folder) => ({
  command: 'npx',
  args: ['--offline', '--no', '--', '@modelcontextprotocol/server-filesystem', folder],
  cwd: PROJECT_ROOT,
});

const processesNaming = (folder) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(folder));

async function installPythonSdk() {
  const venv = join(scratchFolder(), 'venv');
  await promisify(execFile)('python3', ['-m', 'venv', venv]);
  await promisify(execFile)(join(venv, 'bin/pip'), ['install', '--quiet', '--no-compile', PYTHON_SDK]);
  return join(venv, 'bin/python');
}

beforeAll(async () => {
  let sse, python;
  [server, streamable, sse, python] = await Promise.all([
    startServer(),
    everythingOver('streamableHttp'),
    everythingOver('sse'),
    installPythonSdk(),
  ]);
  const pythonHttp = await serve(python, (port) => [here('python_server.py'), port]);
  const { caFile, ...tls } = createCertificates();
  const secure = await startAwkward(tls);
  proxy = await startForwardProxy(secure.port);
  files = scratchFolder();
  const mcpServers = {
    files: throughNpx(files),
    everything: { command: process.execPath, args: [EVERYTHING], env: { SOME_KEY: 'everything-secret' } },
    streamable: { url: `${streamable.url}/mcp` },
    sse: { url: `${sse.url}/sse` },
    python: { command: python, args: [here('python_server.py')] },
    'python-http': { url: `${pythonHttp.url}/mcp?from=python` },
    trusted: { url: `${secure.url}/json`, ca_file: caFile },
    untrusted: { url: `${secure.url}/stream` },
  };
  const env = { HTTPS_PROXY: proxy.url };
  ({ agent, resource, botOf } = await startSources(server, { mcpServers }, { env }));
  labels = {
    stdio: 'MCP: everything',
    http: `${streamable.url}/mcp`,
    sse: '/sse',
    python: `${pythonHttp.url}/mcp`,
  };
}, 240_000);
afterAll(closeNetwork);
afterAll(cleanUp);

it.each(['stdio', 'http', 'sse'])(
  'serves server-everything over %s, to clients of both kinds',
  async (transport) => {
    expect((await resource(labels[transport])).skippedTools).toEqual([]);
    const bot = await botOf(labels[transport]);
    for (const mode of ['legacy', 'auto'] as const) {
      const client = await clientOf(server, bot, mode);
      await client.listTools();
      const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, options);
      expect(await textOf(call('echo', { message: '报告' }))).toBe('Echo: 报告');
      expect((await call('get-tiny-image')).content).toContainEqual(
        expect.objectContaining({ type: 'image' }),
      );
      expect(await call('get-structured-content', { location: 'Chicago' })).toHaveProperty(
        'structuredContent.humidity',
      );
      const onprogress = jest.fn();
      await call('trigger-long-running-operation', { duration: 0.2, steps: 2 }, { onprogress });
      expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1, total: 2 }));
    }
  },
);

it("blanks the secret that server-everything's get-env gives away", async () => {
  const bot = await botOf(labels.stdio);
  expect(JSON.parse(await textOf(bot.call('get-env')))).toMatchObject({
    SOME_KEY: '[redacted]',
    HOME: agent.home,
  });
});

it('serves the next call after server-everything has restarted and forgotten its session', async () => {
  const bot = await botOf(labels.http);
  streamable.child.kill('SIGKILL');
  await once(streamable.child, 'exit');
  await streamable.start();
  await resource(labels.http);
  expect(await textOf(bot.call('get-sum', { a: 1, b: 2 }))).toContain('3');
});

it.each(['stdio', 'http'])(
  "keeps a large number's digits through the Python SDK over %s",
  async (transport) => {
    const bot = await botOf(transport === 'http' ? labels.python : 'MCP: python');
    expect(await callAsText(server, bot, 'successor', '{"number":7960607143101464576}')).toContain(
      '"structuredContent":{"result":7960607143101464577}',
    );
  },
);

it('reaches a server with a private CA through HTTPS_PROXY, and only if it is told to trust that CA', async () => {
  expect(await (await botOf('/json')).call('search')).toHaveProperty('content');
  expect(proxy.requests).not.toEqual([]);
  expect((await resource('/stream', 'disconnected')).failure).toMatch(/certificate.*set ca_file/);
});

it('serves server-filesystem through npx, and leaves no process when it is removed', async () => {
  const bot = await botOf('MCP: files');
  const path = join(files, 'note.txt');
  await bot.call('write_file', { path, content: 'hello' });
  expect(await textOf(bot.call('read_text_file', { path }))).toBe('hello');
  expect(await textOf(bot.call('list_allowed_directories'))).toContain(files);
  expect(await bot.call('read_text_file', { path: join(agent.home, 'outside') })).toMatchObject({
    isError: true,
  });
  expect(processesNaming(files).length).toBeGreaterThan(1);

  const settings = JSON.parse(readFileSync(agent.configFile, 'utf8'));
  delete settings.mcpServers.files;
  writeFileSync(agent.configFile, JSON.stringify(settings));
  await until('no process is left', () => processesNaming(files).length === 0);
  expect(await textOf((await botOf(labels.stdio)).call('echo', { message: 'still' }))).toBe('Echo: still');
});

it('leaves no process of npx when the agent is killed', async () => {
  const folder = scratchFolder();
  const doomed = await startSources(server, { mcp_servers: { files: throughNpx(folder) } });
  await doomed.resource('MCP: files');
  expect(processesNaming(folder).length).toBeGreaterThan(1);
  await doomed.agent.stop('SIGKILL');
  await until('no process is left', () => processesNaming(folder).length === 0);
});
