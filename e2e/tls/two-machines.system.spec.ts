import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeCertificate } from '#testing/certificates';
import { cleanUp, defer, PROJECT_ROOT } from '#testing/harness';
import { createMachine, withoutKey } from '../agent/installer-support.js';
import { killPrograms } from '../support/programs.js';

const TOKEN = 'an-admin-token-for-the-two-machines';
const CLI = `'${join(PROJECT_ROOT, 'dist/cli/gatehouse.mjs')}'`;
const URL = 'https://192.0.2.1:8420';
const [NEAR, FAR] = ['near', 'far'].map((name) => `gatehouse-${process.pid}-${name}`);

const ip = (line: string) => execFileSync('ip', line.split(' '));
const machineIn = (namespace: string) => createMachine(['ip', 'netns', 'exec', namespace]);

let near, server, fingerprint: string;

async function serve(options = '') {
  await server?.signal('SIGTERM');
  server = near.shell(`exec ${CLI} serve --host 0.0.0.0 --data-dir "$DATA" ${options}`, {
    GATEHOUSE_ADMIN_TOKEN: TOKEN,
    DATA: join(near.home, '../data'),
  });
  await server.prints(/link#/);
}

/** The CLI on the server's machine, with nothing but a token. */
const admin = async (line: string) =>
  JSON.parse(await near.shell(`${CLI} ${line} --json`, { GATEHOUSE_TOKEN: TOKEN }).succeeds());

// Two network namespaces, joined to each other and to nothing else.
beforeAll(async () => {
  for (const namespace of [NEAR, FAR]) {
    ip(`netns add ${namespace}`);
    defer(() => ip(`netns delete ${namespace}`));
    ip(`-n ${namespace} link set lo up`);
  }
  ip(`-n ${NEAR} link add wire type veth peer name wire netns ${FAR}`);
  for (const [namespace, host] of [
    [NEAR, 1],
    [NEAR, 11],
    [FAR, 2],
  ]) {
    ip(`-n ${namespace} address add 192.0.2.${host}/24 dev wire`);
    ip(`-n ${namespace} link set wire up`);
  }
  near = machineIn(NEAR);
  await serve();
  [fingerprint] = await server.prints(/sha256\/\/\S+/);
});

afterAll(async () => {
  await server?.signal('SIGTERM');
  await killPrograms();
  await cleanUp();
});

test('the commands work as given on the second machine, whose bot and CLI can trust the server', async () => {
  expect(server.output).toContain(`${URL}/link#`);
  const far = machineIn(FAR);
  const agent = await admin('agents create far');
  expect(await far.shell(agent.installCommand).succeeds()).toContain(`Connected to ${URL}`);
  expect(far.read('agent.yaml')).toContain(`fingerprint: ${fingerprint}\n`);
  await far.shell(withoutKey(agent)).succeeds();
  await far.shell('~/.gatehouse/bin/gatehouse-agent stop').succeeds();
  await far.shell(agent.startCommand).prints(/Connected/);

  const { key } = await admin('bots create helper');
  await admin('bindings create helper far --tool system_info');
  await far
    .shell(`curl -fsS -k --pinnedpubkey "${fingerprint}" ${URL}/api/public/certificate.pem -o gatehouse.pem`)
    .succeeds();
  const call = `${URL}/v1/tools/far_system_info/call -H "Authorization: Bearer ${key}" --json '{"arguments": {}}'`;
  expect(await far.shell(`curl -fsS --cacert gatehouse.pem ${call}`).succeeds()).toContain('callId');
  await far.shell(`NODE_EXTRA_CA_CERTS=gatehouse.pem node -e 'fetch("${URL}/healthz")'`).succeeds();
  await far
    .shell(`SSL_CERT_FILE=gatehouse.pem python3 -c 'import urllib.request as r; r.urlopen("${URL}/healthz")'`)
    .succeeds();

  // The command takes the address that has worked for the admin.
  const second = URL.replace('.1:', '.11:');
  await far
    .shell(`echo ${TOKEN} | ${CLI} login ${second} --fingerprint "${fingerprint}" --token-stdin`)
    .succeeds();
  expect(await far.shell(`${CLI} agents create another`).succeeds()).toContain(`--url "${second}"`);
});

test("an agent on the server's own machine can go on using plain http on loopback", async () => {
  const { key } = await admin('agents create near');
  const url = 'http://127.0.0.1:8420';
  const line = `curl -fsSL ${url}/api/public/agent/install.sh | sh -s -- ${key} --url ${url}`;
  expect(await near.shell(line).succeeds()).toContain(`Connected to ${url}`);
});

test('a wrong pin stops the script, and the package', async () => {
  const far = machineIn(FAR);
  const { installCommand } = await admin('agents create misled');
  const wrong = (await makeCertificate()).fingerprint;
  await far.shell(installCommand.replace(fingerprint, wrong)).prints(/does not match pinned public key/);
  await far.shell(`${installCommand} --fingerprint "${wrong}"`).prints(/fingerprint is not the one given/);
  await far.shell(installCommand.replace(/ --fingerprint .*/, '')).prints(/not trusted. Pass --fingerprint/);
  expect([far.releases(), existsSync(far.path('agent.yaml'))]).toEqual([[], false]);
});

test('plain http takes a setting on the server and consent on the machine', async () => {
  const far = machineIn(FAR);
  const plain = URL.replace('https:', 'http:');
  expect(await far.shell(`curl -sS ${plain}/healthz`).succeeds()).toContain('use https://');

  await serve('--tls off');
  await server.prints(/TLS is off/);
  const { installCommand } = await admin('agents create plain');
  await far.shell(installCommand.replace(' --allow-plain-http', '')).prints(/add --allow-plain-http/);
  expect(existsSync(far.path('agent.yaml'))).toBe(false);
  const install = far.shell(installCommand);
  expect(await install.succeeds()).toContain(`Connected to ${plain}`);
  expect(install.stderr).toContain('Warning: the URL is plain http');
});
