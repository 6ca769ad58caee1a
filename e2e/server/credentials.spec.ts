import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, sql, startServer, TestServer } from '#testing/harness';
import {
  addWorkspace,
  auditOf,
  failureOf,
  http,
  recordOf,
  ScriptedAgent,
  scriptedAgent,
  scriptedPair,
  text,
  tool,
  verify,
} from './support.js';

const VALUE = 'plain-looking-value-1';
const NEEDS = {
  credentials: [
    { name: 'token', description: 'A token', required: true },
    { name: 'spare', description: 'Another', required: false },
  ],
};

let server;
beforeAll(async () => (server = await startServer()));
afterAll(cleanUp);

let made = 0;
const store = (value = VALUE, name = `credential ${++made}`, on = server) =>
  on.admin.call('createCredential', { body: { name, value } });

async function bound(on = server, value = VALUE) {
  const credential = await store(value, undefined, on);
  const agent = await scriptedAgent(on);
  await agent.register([tool('echo')], NEEDS);
  const bot = await createBot(on, [{ resourceId: agent.resource.id, credentials: { token: credential.id } }]);
  return { credential, agent, bot, params: { id: bot.id, bindingId: bot.bindings[0].id } };
}

async function sentWith({ agent, bot }) {
  await bot.call('echo');
  return JSON.parse(agent.calls.at(-1).credentialsJson);
}

test('a value travels with each call, and a new one with the very next', async () => {
  const pair = await bound(server, ` ${VALUE}\r\n`);
  expect(await sentWith(pair)).toEqual({ token: VALUE });
  await server.admin.call('replaceCredential', {
    params: pair.credential,
    body: { value: 'the-second-value' },
  });
  expect(await sentWith(pair)).toEqual({ token: 'the-second-value' });
  await server.admin.call('changeBinding', { params: pair.params, body: { version: 1, tools: ['echo'] } });
  expect(await sentWith(pair)).toEqual({ token: 'the-second-value' });

  const plain = await scriptedPair(server);
  await plain.bot.call('echo');
  expect(plain.agent.calls[0].credentialsJson).toBeUndefined();
});

test('a value that a source repeats reaches no bot, admin, log or table', async () => {
  const { agent, bot, credential } = await bound();
  agent.answer = (call) =>
    text(`got ${Object.values(JSON.parse(call.credentialsJson))}`).replace('plain', '\\u0070lain');
  expect((await bot.call('echo', { note: VALUE })).content[0].text).toBe('got [redacted]');
  agent.answer = ({ id }) =>
    agent.send({ type: 'refused', id, code: 'INVALID_PARAM', message: `bad ${VALUE}`, rule: VALUE });
  expect((await failureOf(bot.call('echo'))).message).toBe('bad [redacted]');
  await agent.register([], { failure: `died on ${VALUE}` });

  const paths = ['audit/export', 'credentials', `credentials/${credential.id}`, 'bindings', 'resources'];
  const pages = await Promise.all(
    paths.map((path) => http(server, 'GET', `/api/${path}`, { token: server.adminToken })),
  );
  const stored = await sql(server.databaseUrl, "SELECT encode(sealed, 'escape') FROM credentials");
  const everything = [...pages.map((page) => page.text), JSON.stringify(stored), server.output].join();
  expect(everything).toContain('died on [redacted]');
  expect(everything).toContain('credential.create');
  expect(everything).not.toContain(VALUE);
});

test('a secret argument that comes back is blanked in the log, and not for the bot', async () => {
  const { agent, bot } = await scriptedPair(server, [tool('echo', {}, { secretArguments: ['pin'] })]);
  agent.answer = () => text('tried 4711 and open sesame on door');
  const { callId, content } = await bot.call('echo', {
    pin: 4711,
    login: { password: 'open sesame' },
    on: 'door',
  });
  expect(content[0].text).toContain('4711');
  expect((await recordOf(server, callId)).result.content[0].text).toBe(
    'tried [redacted] and [redacted] on door',
  );
});

test('bad input is refused with the reason', async () => {
  const { agent, credential } = await bound();
  const bind = (credentials) =>
    failureOf(createBot(server, [{ resourceId: agent.resource.id, credentials }]));
  const other = await addWorkspace(server);
  const theirs = await store(VALUE, 'theirs', other);
  const messages = [
    await failureOf(store('  short  ')),
    await failureOf(store(123456789)),
    await failureOf(store(VALUE, credential.name.toUpperCase())),
    await bind(undefined),
    await bind({ token: VALUE }),
    await bind({ token: theirs.id }),
    await bind({ token: credential.id, tokn: credential.id }),
    await failureOf(other.admin.call('rotateCredentialKey')),
  ].map(({ message }) => message);
  expect(messages).toEqual(
    [
      '8 to 16384',
      '8 to 16384',
      'exists',
      'needs "token"',
      'must be the id',
      'must be the id',
      'takes no "tokn"',
      'default workspace',
    ].map((words) => expect.stringContaining(words)),
  );
  expect(messages.join()).not.toContain(VALUE);
});

test('a credential cannot be deleted while it is bound', async () => {
  const { bot, credential, params } = await bound();
  expect((await server.admin.call('getCredential', { params: credential })).usedBy).toMatchObject([
    { botName: bot.name, bindingId: params.bindingId },
  ]);
  expect(await failureOf(server.admin.call('deleteCredential', { params: credential }))).toMatchObject({
    code: 'CONFLICT',
    message: expect.stringContaining(bot.name),
  });
  await server.admin.call('deleteBinding', { params });
  await server.admin.call('deleteCredential', { params: credential });
  expect(await auditOf(server, { action: 'credential.delete' })).toMatchObject([
    { target: { name: credential.name } },
  ]);
});

test("a value copied into another credential's row does not open", async () => {
  const [{ bot, credential, params }, other] = [await bound(), await store('the-other-value')];
  await sql(
    server.databaseUrl,
    'UPDATE credentials SET sealed = (SELECT sealed FROM credentials WHERE id = $1) WHERE id = $2',
    [other.id, credential.id],
  );
  expect((await failureOf(bot.call('echo'))).code).toBe('TOOL_NOT_FOUND');
  const { warnings } = await server.admin.call('getBinding', { params: { id: params.bindingId } });
  expect(warnings).toEqual([expect.stringContaining('cannot be decrypted')]);
  await server.admin.call('replaceCredential', { params: credential, body: { value: VALUE } });
  await bot.call('echo');
});

test('the key is rotated in its file and in its setting, and a server without it does not start', async () => {
  let own = await startServer();
  const pair = await bound(own);
  const restart = async (env = {}) => {
    own = await own.restart('SIGKILL', { env });
    pair.agent = new ScriptedAgent(own.url, agentKey);
    await pair.agent.register([tool('echo')], NEEDS);
    expect(await sentWith(pair)).toEqual({ token: VALUE });
  };
  const agentKey = pair.agent.key;
  const rotate = () => own.admin.call('rotateCredentialKey');
  const file = join(own.dataDir, 'credential.key');
  const first = readFileSync(file, 'utf8');
  expect(statSync(file).mode & 0o777).toBe(0o600);

  // A rotation that stops halfway leaves both keys in the file, and the rows as they were.
  const broken = await store(VALUE, 'broken', own);
  await sql(own.databaseUrl, "UPDATE credentials SET sealed = 'x' WHERE id = $1", [broken.id]);
  expect((await failureOf(rotate())).message).toContain(broken.id);
  const halfway = readFileSync(file, 'utf8');
  expect(halfway.slice(65)).toBe(first);
  writeFileSync(file, `\uFEFF${halfway.toUpperCase().replaceAll('\n', ' \r\n')}`);
  await restart();
  await own.admin.call('deleteCredential', { params: broken });

  expect(await rotate()).toMatchObject({ credentials: 1, keySource: 'file' });
  const second = readFileSync(file, 'utf8').trim();
  expect(second).toHaveLength(64);
  expect(halfway).not.toContain(second);

  const third = 'ab'.repeat(32);
  rmSync(file);
  await restart({ GATEHOUSE_CREDENTIAL_KEY: `${third}, ${second}` });
  expect(await rotate()).toMatchObject({ credentials: 1, keySource: 'setting' });
  await restart({ GATEHOUSE_CREDENTIAL_KEY: third });
  expect((await failureOf(rotate())).message).toContain('<new key>,<present key>');

  await own.stop();
  const keyless = new TestServer({ dataDir: own.dataDir, databaseUrl: own.databaseUrl });
  await keyless.prints(
    /cannot start\. The database's credentials are encrypted with a key that this server lacks/,
  );
}, 60_000);

test('a database from before credentials is migrated, and its bindings work', async () => {
  let own = await startServer();
  const { agent, bot } = await scriptedPair(own, undefined, { paths: ['/srv/*'] });
  await own.stop();
  await sql(
    own.databaseUrl,
    `DROP TABLE credentials;
     ALTER TABLE bindings DROP credentials;
     ALTER TABLE resources DROP hints, DROP credentials;
     DELETE FROM migrations WHERE timestamp IN (1798848000003, 1798848000004)`,
  );
  rmSync(join(own.dataDir, 'credential.key'));
  // With the signing key in a setting, the data folder may not last, and so gets no key.
  own = await own.restart(undefined, {
    env: { GATEHOUSE_SIGNING_KEY: readFileSync(join(own.dataDir, 'signing.key'), 'utf8') },
  });
  expect((await own.admin.call('listAllBindings')).items).toMatchObject([
    { paths: ['/srv/*'], credentials: {}, resource: { hints: [], credentials: [] } },
  ]);
  await new ScriptedAgent(own.url, agent.key).register([tool('echo')]);
  await bot.call('echo');
  expect((await verify(own)).ok).toBe(true);
  expect((await failureOf(store(VALUE, 'first', own))).message).toContain('Set GATEHOUSE_CREDENTIAL_KEY');
});
