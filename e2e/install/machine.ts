import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { PROJECT_ROOT } from '#testing/harness';
import { Program } from '../support/programs.js';
import { giveTo, userNamed } from '../support/users.js';

const output = (command, args, options?) =>
  execFileSync(command, args, { encoding: 'utf8', ...options }).trim();

/** The machine's own copy of a program, as opposed to the one that npm puts first for our scripts. */
function machineProgram(name) {
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** What npm needs in order to reach its registry from here. */
function registrySettings() {
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(\w+_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    npm_config_registry: output('npm', ['config', 'get', 'registry']),
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    npm_config_prefer_offline: 'true',
  };
}

function copyIfPresent(from, to) {
  if (existsSync(from)) cpSync(from, to, { recursive: true });
}

/** What the build that precedes the tests has cached. */
export const CHECKOUT_BUILD = join(PROJECT_ROOT, '.nx');

/**
 * A user's new account on a bare machine: a private home, and a PATH with only the machine's Node, npm, sh,
 * coreutils and the `extras`. Debian's PostgreSQL would be found off the PATH, so the npm build is asked for by name.
 */
export class Machine {
  readonly home = mkdtempSync(join(tmpdir(), 'gatehouse home-'));
  readonly nxFolder = join(this.home, 'nx');
  readonly user;
  readonly env;

  /** With `builtIn`, an Nx folder, a build replays what that has cached for the same sources. Without, it starts cold. */
  constructor(userName, { extras = [], builtIn = undefined } = {}) {
    this.user = userNamed(userName);
    const bin = join(this.home, 'bin');
    mkdirSync(bin);
    const coreutils = output('dpkg-query', ['--listfiles', 'coreutils']).match(/^(\/usr)?\/bin\/.+/gm);
    for (const program of [...coreutils, ...['node', 'npm', 'sh', ...extras].map(machineProgram)]) {
      symlinkSync(program, join(bin, basename(program)));
    }
    this.env = { ...registrySettings(), HOME: this.home, PATH: bin, GATEHOUSE_POSTGRES_BIN: 'bundled' };
    // npm checks each package against its hash, so one from this copy is as good as a download.
    copyIfPresent(
      join(output('npm', ['config', 'get', 'cache']), '_cacache'),
      join(this.home, '.npm/_cacache'),
    );
    if (builtIn) {
      copyIfPresent(builtIn, this.nxFolder);
      this.env.NX_CACHE_DIRECTORY = join(this.nxFolder, 'cache');
      this.env.NX_WORKSPACE_DATA_DIRECTORY = join(this.nxFolder, 'workspace-data');
    }
    giveTo(this.user, this.home);
  }

  run(command, args, { cwd = this.home, env = {} } = {}) {
    return new Program(command, args, { ...this.user, cwd, env: { ...this.env, ...env } });
  }

  async makeFolder(name) {
    await this.run('mkdir', [name]).succeeds();
    return join(this.home, name);
  }

  /** Copies a file into the home, as the user's own. */
  receive(file) {
    const copy = join(this.home, basename(file));
    cpSync(file, copy);
    giveTo(this.user, copy);
    return copy;
  }

  /** A git repository in the home that holds this checkout as it is now, uncommitted changes included. */
  cloneCheckout() {
    const clone = join(this.home, 'gatehouse');
    const list = ['-c', 'safe.directory=*', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    for (const file of output('git', list).split('\0').filter(existsSync)) cpSync(file, join(clone, file));
    const git = (...args) => output('git', args, { cwd: clone, env: { PATH: process.env.PATH } });
    git('init', '--quiet', '--initial-branch=main');
    git('add', '--all');
    git(
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--quiet',
      '--message=Snapshot',
    );
    giveTo(this.user, clone);
    return clone;
  }

  remove() {
    rmSync(this.home, { recursive: true, maxRetries: 10 });
  }
}
