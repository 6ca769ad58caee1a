import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  cleanUp,
  PROJECT_ROOT,
  scratchFolder,
  startServer,
  type TestServer,
  until,
  untilAgentIs,
} from '#testing/harness';
import { killPrograms, Program } from '../support/programs.js';
import { createCertificates } from './certificates.js';
import { createMachine, withoutKey } from './installer-support.js';
import { closeNetwork, portOf, startRelay } from './network.js';
import { isRunning } from './support.js';

const SCRIPT = join(PROJECT_ROOT, 'dist/agent/install.sh');

const VERSION = JSON.parse(fs.readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8')).version;
const EARLIER = '0.0.9';

/** A data folder on which an earlier release has run. Its agent is this one under another number. */
function dataFolderWithEarlierRelease() {
  const [dataDir, stage] = [scratchFolder(), scratchFolder()];
  execFileSync('tar', ['-xzf', join(PROJECT_ROOT, 'dist/agent/gatehouse-agent.tgz'), '-C', stage]);
  for (const file of fs.globSync(join(stage, '**/*.mjs')))
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(`"${VERSION}"`, `"${EARLIER}"`));
  fs.mkdirSync(join(dataDir, 'agent-packages'));
  execFileSync('tar', ['-czf', join(dataDir, `agent-packages/${EARLIER}.tgz`), '-C', stage, 'package']);
  return dataDir;
}

let server: TestServer;
beforeAll(async () => {
  server = await startServer({ dataDir: dataFolderWithEarlierRelease() });
});
afterAll(async () => {
  await killPrograms();
  await cleanUp();
  closeNetwork();
});

let count = 0;
const createAgent = (on = server) => on.admin.call('createAgent', { body: { name: `machine-${++count}` } });

test('is clean under shellcheck', async () => {
  expect(await new Program('shellcheck', ['--shell=sh', SCRIPT]).succeeds()).toBe('');
});

test('the install command installs, upgrades and takes a new key', async () => {
  const { path, read, pid, shell, releases } = createMachine();
  const agent = await createAgent();
  const output = await shell(agent.installCommand).succeeds();
  expect(output).toMatch(/export PATH=[^]*Tools: system_info[^]*The agent is connected/);
  expect(output + read('agent.log')).not.toContain(agent.key);
  expect(fs.statSync(path('agent.yaml')).mode & 0o777).toBe(0o600);
  expect(fs.statSync(path('.')).mode & 0o777).toBe(0o700);
  await untilAgentIs(server.admin, agent.id, 'online');

  const first = pid();
  const edited = `${read('agent.yaml')}builtins:   { shell_exec: no }  # mine\n`;
  fs.writeFileSync(path('agent.yaml'), edited);
  const [old] = releases();
  expect(await shell(withoutKey(agent)).succeeds()).not.toContain('run_shell');
  expect([isRunning(first), isRunning(pid())]).toEqual([false, true]);
  expect(releases()).toHaveLength(1);
  expect(releases()).not.toContain(old);
  expect(read('agent.yaml')).toBe(edited);

  const renewed = await server.admin.call('regenerateAgentKey', { params: { id: agent.id } });
  await shell(renewed.installCommand).succeeds();
  expect(read('agent.yaml')).toBe(edited.replace(agent.key, renewed.key));
  expect(read('agent.yaml.bak')).toBe(edited);
  await untilAgentIs(server.admin, agent.id, 'online');

  await shell(`PATH=~/.gatehouse/bin:$PATH; ${/To stop it: (.*)/.exec(output)![1]}`).succeeds();
  await until('it has stopped', () => !isRunning(pid()));
});

test('--no-start with the key from the environment, then the start command', async () => {
  const { path, shell, releases } = createMachine();
  const agent = await createAgent();
  await shell(`${withoutKey(agent)} --no-start`, { GATEHOUSE_AGENT_KEY: agent.key }).succeeds();
  expect(fs.existsSync(path('agent.pid'))).toBe(false);
  const byHand = shell(agent.startCommand);
  await byHand.prints(/Connected/);

  const [inUse] = releases();
  await shell(`${withoutKey(agent)} --no-start`).succeeds();
  await shell(`${withoutKey(agent)} --no-start`).succeeds();
  expect(releases()).toHaveLength(2);
  expect(releases()).toContain(inUse);
  expect(byHand.ended).toBe(false);

  await shell(withoutKey(agent)).succeeds();
  expect(await byHand.exit).toBe(0);
  expect(releases()).toHaveLength(1);
});

test.each(['dash', 'bash', 'busybox sh'])(
  'under %s, takes a name and a version that the server holds',
  async (sh) => {
    const { shell } = createMachine();
    const agent = await createAgent();
    const line = agent.installCommand.replace('| sh ', `| ${sh} `);
    await shell(`${line} --name "Zoë's \\$box #2" --version=v${EARLIER} --no-start`).succeeds();
    expect(await shell('~/.gatehouse/bin/gatehouse-agent --version').succeeds()).toBe(`${EARLIER}\n`);
    expect(await shell('cat ~/.gatehouse/agent.yaml').succeeds()).toContain(`name: "Zoë's $box #2"`);

    const refused = shell(`${line} --version 9.9.9`);
    expect(await refused.exit).toBe(1);
    expect(refused.stderr).toContain(`does not hold that version. It holds ${VERSION}, ${EARLIER}.`);
  },
);

test('a service runs the link, which outlives every release', async () => {
  const { path, shell } = createMachine();
  await shell(`${(await createAgent()).installCommand} --no-start`).succeeds();
  // It only has to be found: --print runs no manager.
  fs.symlinkSync('/bin/false', path('bin/launchctl'));
  const definition = await shell(
    'PATH=~/.gatehouse/bin:$PATH gatehouse-agent service install --print',
  ).succeeds();
  expect(definition).toContain(`<string>${path('bin/gatehouse-agent')}</string>`);
  expect(definition).not.toContain(path('lib'));
});

test('upgrades from the single file of version 0.1, and stops its agent', async () => {
  const { path, shell, releases } = createMachine();
  const agent = await createAgent();
  for (const folder of ['lib', 'bin']) fs.mkdirSync(path(folder), { recursive: true });
  for (const name of ['LICENSE', 'THIRD-PARTY-LICENSES', 'package.json'])
    fs.writeFileSync(path(`lib/${name}`), '{}');
  fs.writeFileSync(path('lib/gatehouse-agent.mjs'), 'setInterval(() => {}, 1000);');
  fs.symlinkSync('../lib/gatehouse-agent.mjs', path('bin/gatehouse-agent'));
  fs.writeFileSync(path('agent.yaml'), `platform_url: ${server.url}\nagent_key: ${agent.key}\n`);
  const old = new Program('node', [path('lib/gatehouse-agent.mjs'), 'start']);
  fs.writeFileSync(path('agent.pid'), `${old.child.pid}\n`);

  await shell(`${withoutKey(agent)} --no-start`).succeeds();
  expect(releases()).toContain('gatehouse-agent.mjs');
  await shell(withoutKey(agent)).succeeds();
  expect(await old.exit).toBe('SIGTERM');
  expect(releases()).toEqual([expect.stringContaining(`${VERSION}-`)]);
});

test('installs and updates by hand with npm, as the manual says', async () => {
  const { home, pid, shell } = createMachine();
  const agent = await createAgent();
  const manual = fs.readFileSync(join(PROJECT_ROOT, 'docs/install.md'), 'utf8');
  const [install, update] = [...manual.matchAll(/```sh\n(curl -fsSLO [^`]+)```/g)].map(([, lines]) =>
    lines.replaceAll('https://gatehouse.example.com', server.url).replace('ak_...', agent.key),
  );
  const env = { npm_config_prefix: join(home, '.local'), npm_config_offline: 'true' };
  const run = (lines) => shell(`set -e; PATH=~/.local/bin:$PATH\n${lines}`, env).succeeds();
  const versionOnServer = async () =>
    (await server.admin.call('getAgent', { params: { id: agent.id } })).host?.version;

  await run(install.replace('.tgz', `.tgz?version=${EARLIER}`));
  await until('the earlier one is connected', async () => (await versionOnServer()) === EARLIER);
  const first = pid();
  await run(update);
  await until('the new one is connected', async () => (await versionOnServer()) === VERSION);
  expect([isRunning(first), isRunning(pid())]).toEqual([false, true]);
});

test('asks for the key on the terminal, and does not show it', async () => {
  const { read, shell } = createMachine();
  const agent = await createAgent();
  const typist = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execvp('sh', ['sh', '-c', os.environ['LINE']])
try:
    while text := os.read(terminal, 4096):
        os.write(1, text)
        if b'Agent key' in text: os.write(terminal, os.environb[b'TYPED'] + b'\\n')
except OSError: pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;
  const env = { TYPIST: typist, LINE: withoutKey(agent), TYPED: agent.key };
  expect(await shell('python3 -c "$TYPIST"', env).succeeds()).not.toContain(agent.key);
  expect(read('agent.yaml')).toContain(agent.key);
  // The terminal has closed by now.
  await untilAgentIs(server.admin, agent.id, 'online');
});

test('works under a sub-path, behind TLS from a private CA', async () => {
  const tls = createCertificates();
  const front = await startRelay(0, tls);
  const url = `https://127.0.0.1:${front.port}/gatehouse`;
  const own = await startServer({ env: { GATEHOUSE_PUBLIC_URL: `${url}/` } });
  front.target = portOf(own);
  const { installCommand } = await createAgent(own);
  const line = `${installCommand.replace('curl ', `curl --cacert ${tls.caFile} `)} --ca-file ${tls.caFile}`;
  expect(await createMachine().shell(line).succeeds()).toContain(`Connected to ${url} as`);
});

test('a stale process id ends no other program', async () => {
  const { path, shell } = createMachine();
  const agent = await createAgent();
  await shell(`${agent.installCommand} --no-start`).succeeds();
  const bystander = new Program('sleep', ['600']);
  fs.writeFileSync(path('agent.pid'), String(bystander.child.pid));
  await shell(agent.installCommand).succeeds();
  expect(isRunning(bystander.child.pid!)).toBe(true);
});

describe('fails with the cause', () => {
  const KEY = `ak_${'5a'.repeat(24)}`;

  async function expectFailure(program: Program, message: RegExp) {
    expect(await program.exit).not.toBe(0);
    expect(program.output).toMatch(message);
    expect(program.output).not.toContain(KEY.slice(3, 30));
  }

  test.each([
    ['KEY --url URL', /does not accept this key[^]*The agent stopped/],
    [`${KEY.slice(0, -1)} --url URL`, /The key must be ak_ and 48 hex digits/],
    [`${KEY.slice(3)} --url URL`, /neither an option nor an agent's key/],
    ['--key=KEY --url URL', /--key is not an option/],
    ['--url URL', /no key was given/],
    ['KEY --url', /--url needs a value/],
    ['KEY --name --url URL', /--name needs a value/],
    ['KEY --url URL --fingerprint AB:CD', /--fingerprint must be sha256/],
    ['KEY', /--url must give the server's address/],
    ['KEY --url URL/elsewhere', /the download of .* failed/],
  ])('%s', async (args, message) => {
    await expectFailure(
      createMachine().shell(`sh '${SCRIPT}' ${args.replace('KEY', KEY).replace('URL', server.url)}`),
      message,
    );
  });

  test('a package with another checksum, of which nothing is kept', async () => {
    const { path, shell } = createMachine();
    const line = `sed "s/^PACKAGE_SHA256='/&0/" '${SCRIPT}' | sh -s -- ${KEY} --url ${server.url}`;
    await expectFailure(shell(line), /checksum is wrong/);
    expect(fs.readdirSync(path('.'), { recursive: true }).sort()).toEqual(['bin', 'lib']);
  });

  test('a Node that is missing or too old', async () => {
    const { home, shell } = createMachine();
    const line = `/bin/sh '${SCRIPT}' ${KEY} --url ${server.url}`;
    await shell('mkdir few && ln -s "$(command -v sed)" few/').succeeds();
    await expectFailure(shell(`PATH="$HOME/few" ${line}`), /there is no node on PATH/);
    fs.writeFileSync(join(home, 'few/node'), '#!/bin/sh\n[ "$1" = --version ] && echo v18.0.0', {
      mode: 0o755,
    });
    await expectFailure(shell(`PATH="$HOME/few" ${line}`), /20 or later, and this is v18/);
  });
});
