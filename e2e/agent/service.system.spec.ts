import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { cleanUp, defer, scratchFolder, startServer, type TestServer } from '#testing/harness';
import { defaultConfig, report, run, save } from './care-support.js';
import { isRunning } from './support.js';

// No service manager runs in a test. These stand-ins record their arguments, and start what the definition says.
const STAND_IN = `
import os, plistlib, shlex, subprocess, sys
home, args = os.environ['HOME'], sys.argv[1:]
with open(home + '/calls', 'a') as calls: print(*args, file=calls)
if os.path.exists(home + '/no-bus'): sys.exit('Failed to connect to bus')
def start(argv, env, cwd):
    subprocess.Popen(argv, env=env, cwd=cwd, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
if args[0] == 'print': sys.exit(113)
if args[0] == 'bootstrap':
    job = plistlib.load(open(args[2], 'rb'))
    start(job['ProgramArguments'], job['EnvironmentVariables'], job['WorkingDirectory'])
if args[:2] == ['--user', 'restart']:
    lines = open(home + '/.config/systemd/user/' + args[2]).read().replace('%%', '%').splitlines()
    values = lambda key: [line.split('=', 1)[1] for line in lines if line.startswith(key + '=')]
    env = dict(shlex.split(value)[0].split('=', 1) for value in values('Environment'))
    start(shlex.split(values('ExecStart')[0].replace('$$', '$')), env, values('WorkingDirectory')[0])
`;
const PYTHON = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], {
  encoding: 'utf8',
}).trim();
/** Root's service would go to the machine's own folders. */
const asUser = (uid: number) => ['--import', `data:text/javascript,process.getuid=()=>${uid}`];

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(cleanUp);

async function createMachine(manager: string, settings = {}) {
  const home = join(scratchFolder(), `o'dd "$HOME" 100%h <&> \\é`);
  const bin = scratchFolder();
  fs.writeFileSync(join(bin, manager), `#!${PYTHON}\n${STAND_IN}`, { mode: 0o755 });
  const { id, key } = await server.admin.call('createAgent', { body: { name: `agent-${bin.slice(-6)}` } });
  save(defaultConfig(home), {
    platform_url: server.url,
    agent_key: key,
    builtins: { sandbox: false, browser: false },
    ...settings,
  });
  const options = { env: { PATH: bin, TOKEN: `it's # secret` }, nodeArguments: asUser(1234) };
  const agent = (...args: string[]) => run(home, args, options);
  defer(() => agent('stop', '--now'));
  const calls = () => fs.readFileSync(join(home, 'calls'), 'utf8').replaceAll(home, '~').trim().split('\n');
  return { id, home, options, agent, calls, status: () => report(home, ['status'], options) };
}

function verify(unit: string) {
  const file = join(scratchFolder(), 'gatehouse-agent.service');
  fs.writeFileSync(file, unit);
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', '--man=no', file], { encoding: 'utf8' });
  expect([status, stderr.split('\n').filter((line) => line.includes('gatehouse'))]).toEqual([0, []]);
}

test('a systemd service replaces the background agent, and setup restarts it', async () => {
  const { home, agent, calls, status } = await createMachine('systemctl', { pass_env: ['TOKEN'] });
  const unit = join(home, '.config/systemd/user/gatehouse-agent.service');
  await agent('restart');
  const background = (await status()).pid;

  save(join(home, 'no-bus'), '');
  expect(await agent('service', 'install')).toEqual({
    exit: 1,
    output: expect.stringContaining('Failed to connect to bus'),
  });
  expect([fs.existsSync(unit), isRunning(background)]).toEqual([false, true]);
  for (const name of ['no-bus', 'calls']) fs.rmSync(join(home, name));

  const { exit, output } = await agent('service', 'install');
  expect(output).toMatch(/loginctl enable-linger/);
  expect(output).toMatch(/it will lack TOKEN.*--save-env/);
  expect([exit, isRunning(background)]).toEqual([0, false]);
  expect(calls()).toEqual([
    '--user daemon-reload',
    '--user enable ~/.config/systemd/user/gatehouse-agent.service',
    '--user restart gatehouse-agent.service',
  ]);
  verify(fs.readFileSync(unit, 'utf8'));

  expect((await agent('service', 'install', '--save-env')).output).not.toContain('lack');
  expect(fs.readFileSync(join(home, '.gatehouse/agent.env'), 'utf8')).toBe(`TOKEN="it's # secret"\n`);
  expect(fs.readFileSync(unit, 'utf8')).not.toContain('secret');

  const first = (await status()).pid;
  expect((await agent('setup')).output).toContain('runs as the systemd service');
  expect(await status()).toMatchObject({ exit: 0, startedBy: 'systemd', service: 'gatehouse-agent.service' });
  expect(isRunning(first)).toBe(false);

  await agent('service', 'uninstall');
  expect(calls().slice(-3)).toEqual([
    '--user stop gatehouse-agent.service',
    '--user disable gatehouse-agent.service',
    '--user daemon-reload',
  ]);
  expect(await status()).toMatchObject({ exit: 3, service: null });
});

test("root's unit is a system one", async () => {
  const { home, options } = await createMachine('systemctl');
  const { output } = await run(home, ['service', 'install', '--print'], {
    ...options,
    nodeArguments: asUser(0),
  });
  expect(output).toMatch(/^RestartPreventExitStatus=2 3$.*^KillMode=mixed$.*^WantedBy=multi-user.target$/ms);
  verify(output);
});

test('a launchd agent runs from its property list, and asks for no restart once its key is revoked', async () => {
  const { id, home, options, agent, calls, status } = await createMachine('launchctl');
  const plist = join(home, 'Library/LaunchAgents/gatehouse.agent.plist');
  expect((await agent('service', 'install')).exit).toBe(0);
  expect(calls().at(-1)).toBe('bootstrap gui/1234 ~/Library/LaunchAgents/gatehouse.agent.plist');
  expect(await status()).toMatchObject({ exit: 0, startedBy: 'launchd', configFile: defaultConfig(home) });

  await agent('stop');
  expect(calls().at(-1)).toBe('bootout gui/1234/gatehouse.agent');
  await server.admin.call('regenerateAgentKey', { params: { id } });
  expect((await run(home, ['start', '--started-by', 'launchd'], options)).exit).toBe(0);
  expect((await status()).lastLogLine).toContain('does not accept this key');

  await agent('service', 'uninstall');
  expect(fs.readdirSync(dirname(plist))).toEqual([]);
});
