import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, existingRealPath, isWithin, linksOnTheWay } from '#agent/access';
import { isProgram, pathEntries, type Environment } from '#agent/processes';

/** Something that programs need in order to run, shown read-only. */
export interface Needed {
  /** As programs name it. It differs from `real` when the way there has a link. */
  written: string;
  real: string;
  /** The places that led to it. A bot that can write one of them could have chosen it. */
  via: readonly string[];
}

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/** Named one by one, because /etc also holds passwords and private keys. */
const SYSTEM_SETTINGS = [
  ...['alternatives', 'ld.so.cache', 'localtime', 'os-release', 'mime.types', 'passwd', 'group'],
  ...['resolv.conf', 'hosts', 'nsswitch.conf', 'gai.conf', 'services', 'protocols'],
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates/extracted', 'crypto-policies'],
  ...['pki/ca-trust', 'pki/tls/certs', 'pki/tls/cert.pem', 'pki/tls/openssl.cnf'],
];
const RUNTIME_SETTINGS = /^java(?:-|$)/;
const CERTIFICATE_VARIABLES =
  /^(?:SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|PIP_CERT|\w+_CA_BUNDLE)$/;

/** What an installation keeps beside its `bin`. The rest of that folder may be anything, such as a registry token. */
const INSTALLATION_PARTS = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg', 'ssl/cacert.pem'];
/** Files that mark a folder as one toolchain and nothing else: Go, a JDK, a version manager. */
const WHOLE_TOOLCHAIN_MARKS = ['go.env', 'jmods', 'shims'];

const entriesOf = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

/** What programs in this real folder need around them. */
function surroundingsOf(folder: string, home: string): string[] {
  const parent = dirname(folder);
  if (isWithin(home, parent)) return [];
  if (basename(parent) === 'node_modules') return [parent];
  if (basename(parent) === '.cargo') return [join(dirname(parent), '.rustup')];
  if (!['bin', 'sbin', 'shims'].includes(basename(folder))) return [];
  const isWhole =
    basename(parent) !== '.local' && WHOLE_TOOLCHAIN_MARKS.some((mark) => existsSync(join(parent, mark)));
  return isWhole ? [parent] : INSTALLATION_PARTS.map((part) => join(parent, part));
}

/** The system's folders, certificates and resolver, and the toolchains on PATH. Never the home folder or one above it. */
export function findNeededPaths(environment: Environment, givenHome: string): Needed[] {
  const home = existingRealPath(givenHome) ?? givenHome;
  const tooWide = [home, existingRealPath(tmpdir()) ?? '/tmp', '/tmp', '/etc'];
  const needed: Needed[] = [];
  const isShown = (real: string): boolean => needed.some((other) => isWithin(real, other.real));

  function add(written: string, from: readonly string[] = []): Needed | undefined {
    const real = existingRealPath(written);
    if (real === undefined || tooWide.some((folder) => isWithin(folder, real))) return undefined;
    const item = { written, real, via: [...from, ...linksOnTheWay(written)] };
    needed.push(item);
    return item;
  }

  function addPrograms(written: string, from: readonly string[] = []): Needed | undefined {
    const folder = add(written, from);
    if (!folder || isWithin(folder.real, '/usr')) return folder;
    for (const path of surroundingsOf(folder.real, home)) add(path, folder.via);
    return folder;
  }

  const settings = [...SYSTEM_SETTINGS, ...entriesOf('/etc').filter((name) => RUNTIME_SETTINGS.test(name))];
  for (const path of [...SYSTEM_FOLDERS, ...settings.map((name) => `/etc/${name}`)]) add(path);
  for (const [name, path] of Object.entries(environment))
    if (CERTIFICATE_VARIABLES.test(name)) add(resolve(path));

  const folders = [...new Set(pathEntries(environment))].flatMap(
    (entry) => addPrograms(resolve(entry)) ?? [],
  );
  // Programs are often links into an installation elsewhere. The distribution's own stay within /usr.
  for (const folder of folders.filter(({ real }) => !/^\/usr\/s?bin$/.test(real))) {
    for (const name of entriesOf(folder.real)) {
      const link = join(folder.real, name);
      const program = existingRealPath(link);
      if (program === undefined || program === link || !isProgram(program)) continue;
      const via = [...folder.via, ...linksOnTheWay(link)];
      if (!isShown(program) && basename(dirname(program)) === 'bin') addPrograms(dirname(program), via);
      if (!isShown(program)) add(program, via);
    }
  }
  return needed;
}
