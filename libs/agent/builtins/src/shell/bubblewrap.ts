import { closeSync } from 'node:fs';
import type { DiskAccess } from '#agent/access';
import { pin } from '../pinned.js';
import {
  findProgram,
  type Environment,
  FIRST_INPUT_FD,
  runProcessTree,
  type Exit,
  type Launch,
} from '#agent/processes';
import { findNeededPaths, type Needed } from './toolchains.js';
import { planView, type Mount } from './view.js';

const PROBE_TIMEOUT_MS = 10_000;
const ISOLATION = ['--die-with-parent', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];
/** The best first: in a nested namespace, a mount point could be renamed. Older versions cannot forbid one. */
const AS_USER = [['--unshare-user', '--disable-userns'], ['--unshare-user']];
/** Root keeps its say over other users' files, as the file tools have it, and loses all that could undo a mount. */
const AS_ROOT = ['CAP_DAC_OVERRIDE', 'CAP_FOWNER', 'CAP_CHOWN'].flatMap((name) => ['--cap-add', name]);

const IS_ROOT = process.getuid?.() === 0;
/** Root needs no capability to write the kernel's settings, some of which start programs. */
const KERNEL_FOLDERS = ['--dev', '/dev', '--proc', '/proc', ...(IS_ROOT ? ['--remount-ro', '/proc'] : [])];

/** Mounts that could bring in the host's /dev or /proc go first, to be covered. One such as /dev/shm/project goes after. */
const isCovered = ({ path }: Mount): boolean => /^\/(?:dev|proc(?:\/.*)?)?$/.test(path);

/** Read at start only: later, a bot might have put another `git` on PATH. */
async function readGitIdentity(env: Environment): Promise<string> {
  const argv = ['git', 'config', '--null', '--get-regexp', '^user\\.(name|email)$'];
  const { stdout } = await runProcessTree(
    { argv, cwd: '/', env },
    AbortSignal.timeout(PROBE_TIMEOUT_MS),
  ).catch(() => ({ stdout: '' }));
  const settings = [...stdout.matchAll(/user\.(\w+)\n([^\0\n]*)\0/g)];
  return `[user]\n${settings.map(([, key = '', value = '']) => `\t${key} = "${value.replace(/["\\]/g, '\\$&')}"\n`).join('')}`;
}

export class Bubblewrap {
  private constructor(
    private readonly command: readonly string[],
    private readonly needed: readonly Needed[],
    private readonly home: string,
    private readonly gitConfig: string,
  ) {}

  /** Gives the reason if it cannot confine. Only running it tells: some systems block an installed bubblewrap. */
  static async probe(env: Environment, home: string): Promise<Bubblewrap | string> {
    if (process.platform !== 'linux') return 'confinement needs Linux';
    const program = findProgram('bwrap', env);
    if (!program) return 'bubblewrap is not installed';
    const needed = findNeededPaths(env, home);
    const gitConfig = await readGitIdentity(env);
    let reason = '';
    for (const identity of IS_ROOT ? [AS_ROOT, ...AS_USER] : AS_USER) {
      const sandbox = new Bubblewrap([program, ...ISOLATION, ...identity], needed, home, gitConfig);
      const launch = { argv: ['/bin/sh', '-c', 'echo $$'], cwd: '/', env };
      const { stdout, stderr } = await sandbox
        .runIn([{ kind: 'writable', path: '/' }], launch, AbortSignal.timeout(PROBE_TIMEOUT_MS))
        .catch((error: unknown) => ({ stdout: '', stderr: String(error) }));
      // In a process namespace of its own, the command comes straight after bubblewrap's init.
      if (stdout === '2\n') return sandbox;
      reason = `bubblewrap does not work here (${stderr.trim().split('\n')[0] || 'it gave no reason'})`;
    }
    return reason;
  }

  async run(launch: Launch, disk: DiskAccess, signal: AbortSignal): Promise<Exit> {
    return this.runIn(await planView(disk, this.needed, this.home, signal), launch, signal);
  }

  private async runIn(
    mounts: readonly Mount[],
    { argv, cwd, env }: Launch,
    signal: AbortSignal,
  ): Promise<Exit> {
    const inputs: (number | string)[] = [];
    const pass = (input: number | string): string => String(FIRST_INPUT_FD + inputs.push(input) - 1);
    const isWholeMachine = mounts.some(({ kind, path }) => kind === 'writable' && path === '/');
    try {
      const optionsFor = (mount: Mount): string[] => this.optionsFor(mount, pass);
      const options = [
        ...mounts.filter(isCovered).flatMap(optionsFor),
        ...KERNEL_FOLDERS,
        ...mounts.filter((mount) => !isCovered(mount)).flatMap(optionsFor),
        // Root could reach the kernel through /sys. And a write beside the mounts should fail, not vanish.
        ...(isWholeMachine
          ? ['--ro-bind-try', '/sys', '/sys']
          : ['--remount-ro', '/', '--setenv', 'TMPDIR', '/tmp']),
      ];
      return await runProcessTree(
        { argv: [...this.command, ...options, '--chdir', cwd, '--', ...argv], cwd: '/', env, inputs },
        signal,
      );
    } finally {
      for (const input of inputs) if (typeof input === 'number') closeSync(input);
    }
  }

  /** Sources go by descriptor, so that another command cannot swap one for a link before it is mounted. */
  private optionsFor(mount: Mount, pass: (input: number | string) => string): string[] {
    const { path } = mount;
    switch (mount.kind) {
      case 'writable':
        return ['--bind-fd', pass(pin(path)), path];
      case 'read-only':
        return ['--ro-bind-fd', pass(pin(path)), path];
      case 'scratch':
        return ['--tmpfs', path];
      case 'git-identity':
        return ['--file', pass(this.gitConfig), path];
      case 'folder':
        return ['--dir', path];
      case 'link':
        return ['--symlink', mount.target, path];
      case 'hidden-folder':
        return ['--tmpfs', path, '--remount-ro', path];
      case 'hidden-file':
        return ['--ro-bind', '/dev/null', path];
    }
  }
}
