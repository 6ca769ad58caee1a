import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { Machine, Protection } from '#agent/access';
import { parseConfig } from '#agent/config';
import { cleanUp, defer, scratchFolder } from '#testing/harness';
import { readAbilities } from './engine.js';
import { planContainers } from './index.js';
import { settingsSchema } from './settings.js';

// The docker here is a stand-in that records its arguments. Real containers are in e2e/builtins.
const INFO = { OSType: 'linux', MemoryLimit: true, PidsLimit: true, CpuCfsQuota: true, SecurityOptions: [] };
const denied = { code: 'PERMISSION_DENIED' };
const environment = process.env;
let home;
const inHome = (path) => join(home, path);
const argumentsOf = (step) => readFileSync(inHome(step), 'utf8').split('\0').slice(1, -1);

function installClient(info: object = INFO) {
  writeFileSync(inHome('engine.json'), JSON.stringify(info));
  const script = `#!/bin/sh\nprintf '%s\\0' "$@" > "$HOME/$1"\n[ "$1" != info ] || command -p cat "$HOME/engine.json"`;
  writeFileSync(inHome('bin/docker'), script, { mode: 0o755 });
}

async function startEngine() {
  const socket = createServer().listen(inHome('d.sock'));
  defer(() => socket.close());
  await once(socket, 'listening');
}

async function open(yaml = '') {
  const config = parseConfig(
    'agent.yaml',
    `platform_url: http://127.0.0.1\nagent_key: ak_${'0'.repeat(48)}\n${yaml}`,
  );
  const host = { platform: process.platform, home, cwd: home };
  const settings = { host, ownerLimits: config.policy, waiveConfinement: false, passEnv: [] };
  const machine = new Machine(settings, new Protection(() => [inHome('project/secret')], []));
  let onChange = () => undefined;
  const source = await planContainers(config, machine)[0]!.open({
    changed: () => onChange(),
    warn: () => undefined,
  });
  defer(() => source.close());
  const run = (args = {}, limits = {}) =>
    source.call({
      tool: 'run_container',
      argumentsJson: JSON.stringify({ image: 'node', command: 'ls', ...args }),
      limits,
      bot: 'bot',
      signal: new AbortController().signal,
      isCancelled: false,
    });
  const nextLook = () => {
    const changed = new Promise((resolve: any) => (onChange = resolve));
    jest.advanceTimersByTime(5000);
    return changed;
  };
  return { source, machine, run, nextLook, reason: () => source.offer.skipped?.[0]?.reason };
}

beforeEach(() => {
  home = scratchFolder();
  for (const folder of ['bin', 'project/secret', 'project/a,"b'])
    mkdirSync(inHome(folder), { recursive: true });
  process.env = { PATH: inHome('bin'), DOCKER_HOST: `unix://${inHome('d.sock')}` };
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
});
afterEach(async () => {
  await cleanUp();
  jest.useRealTimers();
  process.env = environment;
});

it('says what is missing, and offers the tool once that is there, all without running anything', async () => {
  const { source, reason, nextLook } = await open();
  expect(source.offer.tools).toEqual([]);
  expect(reason()).toContain('Neither Docker nor Podman');
  installClient();
  await nextLook();
  expect(reason()).toContain('no Docker engine is running. Start it');
  await startEngine();
  await nextLook();
  expect([source.offer.tools.length, reason()]).toEqual([1, undefined]);
  expect(existsSync(inHome('info'))).toBe(false);
});

it("does not use another machine's engine", async () => {
  installClient();
  process.env.DOCKER_HOST = 'ssh://elsewhere.invalid';
  expect((await open()).reason()).toContain('not a unix:// socket');
});

describe('with an engine', () => {
  beforeEach(async () => {
    installClient();
    await startEngine();
  });

  it('runs nothing that it cannot cap, and comes back when it can', async () => {
    installClient({ ...INFO, PidsLimit: false });
    const { source, run, reason, nextLook } = await open();
    await expect(run()).rejects.toMatchObject({ code: 'AGENT_NOT_CONNECTED' });
    expect(reason()).toMatch(/cannot cap processes.*"processes: none"/);
    expect([source.offer.tools, existsSync(inHome('create'))]).toEqual([[], false]);
    installClient();
    await nextLook();
    expect(source.offer.tools).toHaveLength(1);
  });

  it('withdraws the tool when the engine does not answer', async () => {
    rmSync(inHome('engine.json'));
    const { run, reason } = await open();
    await expect(run()).rejects.toMatchObject({ code: 'AGENT_NOT_CONNECTED' });
    expect(reason()).toContain('docker does not work');
  });

  it("gives Docker its limits, and a bot's words only after the options", async () => {
    const { run } = await open();
    await run(
      { command: 'ls --privileged', mounts: ['project'], read_only_mounts: ['project/a,"b'] },
      { commands: ['ls *'] },
    );
    const given = argumentsOf('create');
    expect(given.slice(-4)).toEqual([
      '--entrypoint=ls',
      '--',
      'docker.io/library/node:latest',
      '--privileged',
    ]);
    expect(given).toEqual(
      expect.arrayContaining([
        ...['--network=none', '--cap-drop=ALL', '--security-opt=no-new-privileges', '--pids-limit=512'],
        ...[
          '--memory=1073741824',
          '--memory-swap=1073741824',
          `--user=${process.getuid!()}:${process.getgid!()}`,
        ],
        `--mount=type=bind,"source=${home}/project/a,""b","target=${home}/project/a,""b",ro`,
        `--mount=type=tmpfs,"target=${home}/project/secret",ro`,
      ]),
    );
    expect(argumentsOf('rm')).toEqual(['--force', '--volumes', given[0]!.replace('--name=', '')]);
  });

  it('mounts no folder on Docker that the bot could swap for a link', async () => {
    const { run } = await open();
    const limits = { paths: ['~/project/*'] };
    await expect(run({ mounts: ['project/a,"b'] }, limits)).rejects.toThrow(
      `Mount "${home}/project" in place of`,
    );
    expect(existsSync(inHome('create'))).toBe(false);
    await run({ mounts: ['project'], cwd: 'a,"b' }, limits);
    expect(argumentsOf('create')).toContain(`--workdir=${home}/project/a,"b`);
  });

  it("keeps the client and its settings out of a bot's hands", async () => {
    const { run, machine } = await open();
    await expect(run({}, { paths: ['~/*'] })).rejects.toMatchObject(denied);
    expect(existsSync(inHome('info'))).toBe(false);
    expect(machine.protection.keeps(inHome('.docker/cli-plugins/docker-x'))).toBe(true);
  });

  it("follows the owner's settings, but gives no network under `hosts`", async () => {
    const { run } = await open(
      'containers:\n  memory: 1.5 GB\n  cpus: 2\n  network: True\n  engine:\n  options: [--cap-add=CHOWN]',
    );
    await run();
    expect(argumentsOf('create')).toEqual(
      expect.arrayContaining(['--memory=1610612736', '--cpus=2', '--cap-add=CHOWN']),
    );
    expect(argumentsOf('create')).not.toContain('--network=none');
    expect(await run({}, { hosts: ['example.com'] })).toContain('no network');
    expect(argumentsOf('create')).toContain('--network=none');
  });
});

it.each([
  ['containers:\n  memory: 512', /agent\.yaml.*4.*containers\.memory must be a size/],
  ['containers:\n  processes: 0', /containers\.processes must be a whole number above 0, or none/],
  ['containers:\n  memroy: 1g', /containers\.memroy is not a setting\. The settings here are engine, memory/],
  ['containers:\n  options: [alpine]', /must be one option/],
  ['containers: false', /containers must be a map/],
])('leaves the tool out for %j', async (yaml, message) => {
  expect((await open(yaml)).reason()).toMatch(message);
});

it('knows that rootless Podman caps nothing on cgroup v1, whatever it lists', () => {
  const host = { cgroupVersion: 'v1', cgroupControllers: ['memory', 'pids'], serviceIsRemote: false };
  const info = JSON.stringify({ host: { ...host, security: { rootless: true } } });
  expect(() => readAbilities('podman', info, settingsSchema.parse({}))).toThrow(
    'cannot cap memory or processes',
  );
  const uncapped = settingsSchema.parse({ memory: 'none', processes: 'None' });
  expect(readAbilities('podman', info, uncapped)).toMatchObject({ isRootless: true });
});
