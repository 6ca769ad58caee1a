import { spawnSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { ROUTES } from '#common/contracts';
import { fingerprintOf } from '#host/pinning';
import { makeCertificate } from '#testing/certificates';
import {
  Child,
  cleanUp,
  defer,
  scratchFolder,
  startServer,
  TestAgent,
  type TestServer,
  until,
} from '#testing/harness';
import { closeNetwork, portOf, startForwardProxy, startRelay } from '../agent/network.js';
import { createAgent, https, ownCertificateOf } from './support.js';

const PASSWORD = 'a long enough password';

let server: TestServer, ca: string, fingerprint: string, other;
beforeAll(async () => {
  server = await startServer({ env: { GATEHOUSE_TLS: 'on' } });
  await server.prints(/one-time link/);
  ca = ownCertificateOf(server);
  fingerprint = fingerprintOf(new X509Certificate(ca));
  other = await makeCertificate();
});
afterAll(async () => {
  await cleanUp();
  closeNetwork();
});

async function cli(args, { home = scratchFolder(), ...env } = {}) {
  const child = new Child('dist/cli/gatehouse.mjs', args, home, { env });
  return { exit: await child.exit, output: child.output };
}

test('prints an https link and the fingerprint, and keeps its key private', () => {
  expect(server.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
  expect(server.output).toContain(`${server.url}/link#`);
  expect(server.output).toContain(fingerprint);
  expect(server.output).toContain(new X509Certificate(ca).fingerprint256);
  expect(statSync(join(server.dataDir, 'tls/key.pem')).mode & 0o777).toBe(0o600);
});

test('hands out a certificate that is no CA, with which a bot trusts it by address or by name', async () => {
  const served = (await https(`${server.url}/api/public/certificate.pem`, ca)).text;
  expect(served).toBe(ca);
  expect(new X509Certificate(served).ca).toBe(false);
  const bot = (
    await https(`${server.url}/api/bots`, ca, { token: server.adminToken, body: { name: 'b' } })
  ).json();
  for (const url of [server.url, server.url.replace('127.0.0.1', 'localhost')])
    expect((await https(`${url}/v1/tools`, served, { token: bot.key })).json().items).toEqual([]);
});

test('plain http is told to use https', async () => {
  const response = await fetch(`${server.url.replace('https:', 'http:')}/healthz`);
  expect(response.status).toBe(400);
  expect(await response.json()).toMatchObject({
    code: 'INVALID_PARAM',
    message: expect.stringContaining('use https://'),
  });
});

describe('the CLI', () => {
  test('finds the fingerprint by itself on the same machine', async () => {
    expect((await cli(['setup', '--data-dir', server.dataDir])).output).toContain(`${server.url}/link#`);
    const env = {
      GATEHOUSE_URL: server.url,
      GATEHOUSE_TOKEN: server.adminToken,
      GATEHOUSE_DATA_DIR: server.dataDir,
    };
    expect((await cli(['whoami'], env)).exit).toBe(0);
  });

  test('elsewhere needs the right one, and login remembers it', async () => {
    const elsewhere = { home: scratchFolder(), GATEHOUSE_DATA_DIR: scratchFolder() };
    const env = { ...elsewhere, GATEHOUSE_URL: server.url, GATEHOUSE_TOKEN: server.adminToken };
    expect((await cli(['whoami'], env)).output).toMatch(/self-signed.*--fingerprint/);
    expect(await cli(['whoami'], { ...env, GATEHOUSE_FINGERPRINT: other.fingerprint })).toEqual({
      exit: 7,
      output: expect.stringContaining(`fingerprint is ${fingerprint}, not the pinned`),
    });
    expect((await cli(['whoami'], { ...env, GATEHOUSE_FINGERPRINT: fingerprint })).exit).toBe(0);

    const login = spawnSync(
      process.execPath,
      ['dist/cli/gatehouse.mjs', 'login', server.url, '--fingerprint', fingerprint, '--token-stdin'],
      { input: server.adminToken, encoding: 'utf8', env: { ...elsewhere, HOME: elsewhere.home } },
    );
    expect(login).toMatchObject({ status: 0 });
    expect((await cli(['agents', 'create', 'by-cli'], elsewhere)).output).toContain(
      `--fingerprint "${fingerprint}"`,
    );
  });
});

test("a browser's cookie is Secure", async () => {
  const [, token] = await server.prints(/link#(\S+)/);
  const body = { token, email: 'admin@example.com', password: PASSWORD };
  const { headers } = await https(server.url + ROUTES.redeemLink.path, ca, { body });
  expect(headers['set-cookie']).toEqual([expect.stringContaining('; Secure')]);
});

describe.each(['directly', 'through HTTPS_PROXY'])('an agent that dials %s', (route) => {
  async function dial(port, key, pin) {
    const proxy = await startForwardProxy(port);
    const env = route === 'directly' ? {} : { HTTPS_PROXY: proxy.url };
    return {
      proxy,
      agent: new TestAgent(`https://127.0.0.1:${port}`, key, { env, config: { fingerprint: pin } }),
    };
  }

  test('connects with the pin of the install command, and checks it again when it redials', async () => {
    const { key, installCommand } = await createAgent(server, ca);
    expect(installCommand).toBe(
      `curl -fsSL -k --pinnedpubkey "${fingerprint}" ${server.url}/api/public/agent/install.sh | ` +
        `sh -s -- "${key}" --url "${server.url}" --fingerprint "${fingerprint}"`,
    );
    const relay = await startRelay(portOf(server));
    const { agent, proxy } = await dial(relay.port, key, fingerprint);
    await agent.prints(/Connected to https:/);
    expect(proxy.requests).toHaveLength(route === 'directly' ? 0 : 1);

    // The address now leads to a server with another key, which would gladly resume a session.
    const heard = { bytes: 0, closed: 0 };
    const stranger = createServer(other, (socket) =>
      socket.on('data', (data) => (heard.bytes += data.length)),
    );
    stranger.on('connection', (socket) => socket.on('close', () => heard.closed++));
    await once(stranger.listen(0, '127.0.0.1'), 'listening');
    defer(() => stranger.close());
    relay.target = (stranger.address() as any).port;
    relay.splices[0].client.destroy();
    await until('it has dialled twice', () => heard.closed >= 2);
    await agent.prints(/nothing was sent/);
    expect(agent.output).toContain(`fingerprint is ${other.fingerprint}, not the pinned ${fingerprint}`);
    expect(heard.bytes).toBe(0);
    await agent.stop();
  });
});

test('an agent with no pin does not trust it', async () => {
  const agent = new TestAgent(server.url, (await createAgent(server, ca)).key);
  await agent.prints(/Cannot connect .*set fingerprint/);
  await agent.stop();
});

test("keeps its certificate over a restart, and pins nothing behind a proxy's certificate", async () => {
  const front = await startRelay(portOf(server), other);
  const silent = connect(portOf(server), '127.0.0.1').on('error', () => undefined);
  await once(silent, 'connect');
  server = await server.restart('SIGTERM', {
    env: { GATEHOUSE_TLS: 'on', GATEHOUSE_PUBLIC_URL: `https://127.0.0.1:${front.port}` },
  });
  expect(ownCertificateOf(server)).toBe(ca);
  expect((await createAgent(server, ca)).installCommand).not.toMatch(/ -k |sha256/);
});

test('a new address gets a new certificate, with the same fingerprint', async () => {
  const url = `https://127.0.0.2:${portOf(server)}`;
  server = await server.restart('SIGTERM', { env: { GATEHOUSE_TLS: 'on', GATEHOUSE_PUBLIC_URL: url } });
  const renewed = ownCertificateOf(server);
  expect(new X509Certificate(renewed).subjectAltName).toMatch(/127\.0\.0\.2,.*127\.0\.0\.1/);
  // The server cannot reach that address, as behind NAT.
  expect((await createAgent(server, renewed)).installCommand).toContain(
    `--url "${url}" --fingerprint "${fingerprint}"`,
  );
});
