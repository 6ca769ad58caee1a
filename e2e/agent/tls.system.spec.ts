import { X509Certificate } from 'node:crypto';
import { fingerprintOf } from '#host/pinning';
import { cleanUp, startServer, TestAgent, type TestServer } from '#testing/harness';
import { change, report } from './care-support.js';
import { createCertificates } from './certificates.js';
import { closeNetwork, portOf, startForwardProxy, startRelay } from './network.js';
import { connectAgent } from './support.js';

const KEY = `ak_${'5a'.repeat(24)}`;

let server: TestServer, tls, front, url: string;
beforeAll(async () => {
  server = await startServer();
  tls = createCertificates();
  front = await startRelay(portOf(server), tls);
  url = `https://127.0.0.1:${front.port}`;
});
afterAll(async () => {
  await cleanUp();
  closeNetwork();
});

describe.each(['directly', 'through HTTPS_PROXY'])('%s', (route) => {
  let proxy, env;
  beforeEach(async () => {
    proxy = await startForwardProxy(front.port);
    env = {
      HTTPS_PROXY: proxy.url,
      NO_PROXY: route === 'directly' ? 'other.test, 127.0.0.0/8' : 'other.test',
    };
  });

  test('ca_file lets it trust a private CA', async () => {
    const { agent, answer } = await connectAgent(server, { url, env, config: { ca_file: tls.caFile } });
    expect(await answer()).toContain(agent.home);
    expect(proxy.requests).toHaveLength(route === 'directly' ? 0 : 1);
  });

  test('so does NODE_EXTRA_CA_CERTS', async () => {
    const { agent, answer } = await connectAgent(server, {
      url,
      env: { ...env, NODE_EXTRA_CA_CERTS: tls.caFile },
    });
    expect(await answer()).toContain(agent.home);
  });

  test('an unknown CA is refused, with the remedy', async () => {
    for (const config of [{}, { ca_file: createCertificates().caFile }]) {
      const agent = new TestAgent(url, KEY, { env, config });
      await agent.prints(/Cannot connect .*set ca_file in agent.yaml/);
      await agent.stop();
    }
  });

  test('doctor and a running agent follow a changed pin or CA', async () => {
    const config = { ca_file: tls.caFile, builtins: { sandbox: false, browser: false } };
    const { agent } = await connectAgent(server, { url, env, config });
    const examine = async (settings) => {
      change(agent.configFile, { ca_file: '', ...settings });
      const { checks } = await report(agent.home, ['doctor'], { env });
      return checks.filter(({ check }) => check === 'tls' || check === 'key');
    };
    const [ok, skipped] = [{ status: 'ok' }, { status: 'skipped' }];
    expect(await examine(config)).toMatchObject([ok, ok]);
    expect(await examine({})).toMatchObject([{ remedy: expect.stringContaining('set ca_file') }, skipped]);
    expect(await examine({ fingerprint: `sha256//${'A'.repeat(43)}=` })).toMatchObject([
      { status: 'failed', message: expect.stringContaining('not the pinned') },
      skipped,
    ]);
    await agent.prints(/Cannot connect .*not the pinned/);
    expect(await examine({ fingerprint: fingerprintOf(new X509Certificate(tls.cert)) })).toMatchObject([
      ok,
      ok,
    ]);
    await agent.prints(/not the pinned.*Connected/s);
  });

  test('a certificate for another name is refused', async () => {
    const agent = new TestAgent(url.replace('127.0.0.1', 'localhost'), KEY, {
      env: route === 'directly' ? {} : env,
      config: { ca_file: tls.caFile },
    });
    await agent.prints(/Cannot connect .*does not match/);
    await agent.stop();
  });
});

test('https to a plain port is named as such', async () => {
  await new TestAgent(server.url.replace('http:', 'https:'), KEY).prints(/does not speak TLS/);
});

test('the proxy itself may speak TLS', async () => {
  const proxy = await startForwardProxy(front.port);
  const { port } = await startRelay(portOf(proxy), tls);
  const env = { HTTPS_PROXY: `https://user:p%40ss@127.0.0.1:${port}` };
  await connectAgent(server, { url, env, config: { ca_file: tls.caFile } });
  expect(proxy.requests).toHaveLength(1);
});
