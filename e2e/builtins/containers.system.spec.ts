import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import {
  cleanUp,
  createBot,
  defer,
  PROJECT_ROOT,
  scratchFolder,
  startAgent,
  startServer,
  until,
} from '#testing/harness';

const image = 'localhost/box:1';
const denied = { code: 'PERMISSION_DENIED' };
const which = (name) => execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();

let server, agent, bot, engine;
const podman = (...args) =>
  execFileSync(join(engine, 'bin/podman'), args, {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { PATH: process.env.PATH, HOME: engine },
  });
const containers = () => podman('ps', '--all', '--quiet').trim();
const inHome = (path) => join(agent.home, path);
const botWith = (limits, on = agent) => createBot(server, [{ resourceId: on.resource.id, ...limits }]);
const run = async (command, more = {}, caller = bot) =>
  (await caller.call('run_container', { image, command, ...more })).content
    .map((block) => block.text)
    .join('\n');

const agentWith = (settings = {}, on = server) =>
  startAgent(on, {
    config: { builtins: { sandbox: true }, containers: { engine: 'podman', pull: false, ...settings } },
    env: { PATH: `${join(engine, 'bin')}:${process.env.PATH}`, HTTPS_PROXY: 'http://me:word@proxy.invalid' },
  });

/** The real podman on a store of its own. A test can leave a script that runs just before the mounts are made. */
function installPodman() {
  engine = scratchFolder();
  mkdirSync(join(engine, 'bin'));
  const store = `--root ${engine}/store --runroot ${engine}/run --tmpdir ${engine}/tmp --storage-driver vfs`;
  const script = `#!/bin/sh
[ "$1" = init ] && [ -e ${engine}/before-init ] && . ${engine}/before-init && rm ${engine}/before-init
exec ${which('podman')} ${store} --runtime runc --cgroup-manager cgroupfs --events-backend none "$@"`;
  writeFileSync(join(engine, 'bin/podman'), script, { mode: 0o755 });

  const bin = join(engine, 'image/bin');
  mkdirSync(bin, { recursive: true });
  copyFileSync(which('busybox'), join(bin, 'busybox'));
  for (const name of 'sh cat ls echo tr env grep sleep touch mv pwd seq tail head'.split(' '))
    symlinkSync('busybox', join(bin, name));
  execFileSync('tar', ['-C', dirname(bin), '-cf', join(engine, 'image.tar'), '.']);
  podman(
    'import',
    '--change=ENTRYPOINT ["/bin/echo", "the entry point"]',
    '--change=USER 4321',
    join(engine, 'image.tar'),
    image,
  );
  defer(() => podman('rm', '--all', '--force'));
}

/** Starts a container that never ends, and waits until its command runs. */
async function startEndless(on, caller, signal?) {
  const folder = join(on.home, `endless-${caller.id}`);
  mkdirSync(folder);
  const body = { arguments: { image, command: 'touch started; sleep 600', mounts: [folder] } };
  let answer;
  void fetch(`${server.url}/v1/tools/run_container/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${caller.key}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  }).then(
    async (response) => (answer = await response.text()),
    () => undefined,
  );
  await until('the command runs', () => answer ?? existsSync(join(folder, 'started')));
  expect(answer).toBeUndefined();
  expect(containers()).not.toBe('');
}

beforeAll(async () => {
  installPodman();
  server = await startServer();
  agent = await agentWith({ memory: '32m', processes: 24 });
  mkdirSync(inHome('project/sub'), { recursive: true });
  mkdirSync(inHome('private'));
  writeFileSync(inHome('private/diary'), 'private text');
  bot = await botWith({ images: ['localhost/box:*'], paths: ['~/project/*', '~/private/*.md', '~/private'] });
});
afterAll(cleanUp);

it('runs a command with no network, privileges or variables of the agent, and removes its container', async () => {
  const result = await bot.call('run_container', {
    image,
    command:
      'echo /sys/class/net/*; grep -E "CapBnd|NoNewPrivs" /proc/self/status; env; echo oops >&2; exit 3',
  });
  const { text } = result.content[0];
  expect(text).toMatch(
    /^\/sys\/class\/net\/lo\nCapBnd:\t0+\nNoNewPrivs:\t1\n.*\[stderr\]\noops\n\[Exit code 3\]$/s,
  );
  expect(text).not.toMatch(/proxy/i);
  expect(result.isError).toBe(true);
  expect(containers()).toBe('');
});

it('caps memory, processes and output', async () => {
  expect(await run('head -c 200000000 /dev/zero | tail')).toContain('32 MiB of memory');
  expect(await run('for i in $(seq 40); do sleep 9 & done')).toContain("can't fork");
  const long = await run('seq 200000');
  expect(long).toMatch(/Output cut.*\n200000\n$/s);
  expect(long.length).toBeLessThan(300_000);
});

it('runs only an allowed image, under its full name', async () => {
  await expect(run('pwd', { image: 'localhost/other:1' })).rejects.toMatchObject(denied);
  const unlimited = await botWith({});
  // By itself podman would take this for localhost/box:1.
  expect(await run('pwd', { image: 'box:1' }, unlimited)).toContain(
    'docker.io/library/box:1: image not known',
  );
  for (const image of ['--privileged', 'dir:1/x'])
    await expect(run('pwd', { image }, unlimited)).rejects.toMatchObject({ code: 'INVALID_PARAM' });
  expect(await run('--privileged', {}, unlimited)).toContain('--privileged: not found');
});

it("holds the command to `commands`, and does not run the image's entry point", async () => {
  const limited = await botWith({ commands: ['echo *', 'tr *'] });
  expect(await run(`echo --rm '$HOME' /b*`, {}, limited)).toBe('--rm $HOME /b*\n');
  expect(await run(`echo 'a; b' | tr a-z A-Z`, {}, limited)).toBe('A; B\n');
  await expect(run('echo a; ls', {}, limited)).rejects.toMatchObject(denied);
});

it('mounts folders whatever their names, and writes there as the owner', async () => {
  const odd = inHome(`project/a,ro,b:"c='d e\\`);
  mkdirSync(odd);
  const text = await run('echo made > file; touch ../sub/x', {
    mounts: [odd],
    read_only_mounts: ['project/sub'],
  });
  expect(text).toContain('Read-only file system');
  expect(text).toContain(`"project/sub" is mounted at "${inHome('project/sub')}"`);
  expect(readFileSync(join(odd, 'file'), 'utf8')).toBe('made\n');
  expect(statSync(join(odd, 'file')).uid).toBe(process.getuid!());
});

it('refuses a mount that is not wholly allowed on the real disk', async () => {
  symlinkSync(inHome('private'), inHome('project/link'));
  for (const path of ['~', '~/private', 'project/link', 'project/link/diary']) {
    await expect(run('ls', { mounts: [path] })).rejects.toMatchObject(denied);
    await expect(run('ls', { read_only_mounts: [path] })).rejects.toMatchObject(denied);
  }
  expect(await run('ls', { mounts: ['project/absent'] })).toContain('is missing');
});

it('runs nothing if a folder is swapped for a link between the check and the mount', async () => {
  const folder = inHome('project/swapped');
  mkdirSync(folder);
  writeFileSync(join(engine, 'before-init'), `rmdir ${folder}; ln -s ${inHome('private')} ${folder}`);
  expect(await run('touch ran; cat diary', { mounts: [folder] })).toContain('changed while it was in use');
  expect(existsSync(inHome('private/ran'))).toBe(false);
  expect(containers()).toBe('');
});

it("keeps protected paths, sockets and the agent's code from a bot with no limits", async () => {
  const unlimited = await botWith({});
  for (const path of ['/', '/proc', '/run', '/var/run', '/dev', '/sys', '~/.gatehouse', server.dataDir])
    await expect(run('ls', { read_only_mounts: [path] }, unlimited)).rejects.toMatchObject(denied);

  const socket = createServer().listen(inHome('project/sub/service.sock'));
  defer(() => socket.close());
  await once(socket, 'listening');
  const code = join(PROJECT_ROOT, 'dist/agent');
  const command = `ls -A .gatehouse; cat private/diary; echo; [ -S project/sub/service.sock ] || echo no socket
    [ -w ${dirname(code)} ] && echo writable; [ -r ${code}/install.sh ] && ! (: >> ${code}/install.sh) 2>&- && echo read-only`;
  expect(await run(command, { mounts: [agent.home, dirname(code)] }, unlimited)).toBe(
    'private text\nno socket\nwritable\nread-only\n',
  );
});

it('removes the container when the call is cancelled', async () => {
  const cancel = new AbortController();
  await startEndless(agent, await botWith({}), cancel.signal);
  cancel.abort();
  await until('the container is gone', () => containers() === '');
});

it('removes the container when the call times out', async () => {
  const hasty = await startServer({ env: { GATEHOUSE_CALL_TIMEOUT_MS: '3000' } });
  const caller = await createBot(hasty, [{ resourceId: (await agentWith({}, hasty)).resource.id }]);
  await expect(run('sleep 600', {}, caller)).rejects.toMatchObject({ code: 'TIMEOUT' });
  await until('the container is gone', () => containers() === '');
});

it('removes the container when the agent is killed', async () => {
  const doomed = await agentWith();
  await startEndless(doomed, await botWith({}, doomed));
  await doomed.stop('SIGKILL');
  await until('the container is gone', () => containers() === '');
});
