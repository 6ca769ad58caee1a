import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeCertificate } from '#testing/certificates';
import { cleanUp, scratchFolder, startServer, TestAgent, TestServer, until } from '#testing/harness';
import { createAgent, https } from './support.js';

afterAll(cleanUp);

function put(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(folder, 'new'), text as string);
    renameSync(join(folder, 'new'), join(folder, name));
  }
  return { GATEHOUSE_TLS_CERT: join(folder, 'cert'), GATEHOUSE_TLS_KEY: join(folder, 'key') };
}

test("serves the admin's certificate unpinned, and takes up its renewal without dropping an agent", async () => {
  const issuer = await makeCertificate({ isCa: true });
  const [first, second] = [await makeCertificate({ issuer }), await makeCertificate({ issuer })];
  const folder = scratchFolder();
  // As Windows saves it, and with the key in the same file.
  const cert = `\ufeff${first.cert}${first.key}`.replaceAll('\n', '\r\n');
  const server = await startServer({ env: put(folder, { cert, key: first.key, ca: issuer.cert }) });
  const shown = async () => (await https(`${server.url}/api/public/certificate.pem`, issuer.cert)).text;
  expect(await shown()).toBe(first.cert);

  const { key, installCommand } = await createAgent(server, issuer.cert);
  expect(installCommand).not.toMatch(/ -k |sha256/);
  const agent = new TestAgent(server.url, key, { config: { ca_file: join(folder, 'ca') } });
  await agent.prints(/Connected/);

  put(folder, { cert: second.cert });
  await server.prints(/certificate in use stays.*does not belong to the key/);
  expect(await shown()).toBe(first.cert);
  put(folder, { key: second.key });
  await until('it is renewed', async () => (await shown()) === second.cert);
  expect(agent.output).not.toContain('Lost');

  // The handshake has the new key too.
  const config = { fingerprint: second.fingerprint };
  await new TestAgent(server.url, key, { config }).prints(/Connected/);
});

test.each([
  [{ GATEHOUSE_TLS_KEY: '/no/such/key' }, /Cannot read the TLS key \/no\/such\/key: it does not exist/],
  [{ GATEHOUSE_PUBLIC_URL: 'http://gate.example' }, /Make it https:\/\/, or for plain http add --tls off/],
])('does not start with %j', async (env, message) => {
  const { cert, key } = await makeCertificate();
  const server = new TestServer({ env: { ...put(scratchFolder(), { cert, key }), ...env } });
  expect(await server.exit).toBe(1);
  expect(server.output).toMatch(message);
});
