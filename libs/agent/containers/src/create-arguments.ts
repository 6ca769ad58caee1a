import { readFileSync } from 'node:fs';
import { attempt } from '#agent/access';
import type { Mount } from '#agent/builtins';
import type { Engine } from './engine.js';
import { PROXY_VARIABLES } from './find-engines.js';
import type { Settings } from './settings.js';

/** One container, with all of it checked. */
export interface Job {
  image: string;
  argv: readonly string[];
  cwd: string | undefined;
  mounts: readonly Mount[];
  hasNetwork: boolean;
}

const csvField = (text: string): string => `"${text.replaceAll('"', '""')}"`;

function mountOption({ kind, path }: Mount, engine: Engine): string {
  const target = csvField(`target=${path}`);
  // Podman would fill the empty folder with what it covers.
  if (kind === 'hidden-folder')
    return `--mount=type=tmpfs,${target},ro${engine.kind === 'podman' ? ',notmpcopyup' : ''}`;
  const source = csvField(`source=${kind === 'hidden-file' ? '/dev/null' : path}`);
  return `--mount=type=bind,${source},${target}${kind === 'writable' ? '' : ',ro'}`;
}

/** Podman asks for a million of each, and fails where it may not have as many itself. */
function ownResourceLimits(): string[] {
  const read = (file: string): string => attempt(() => readFileSync(file, 'utf8')) ?? '';
  const limits = read('/proc/self/limits');
  const hard = (label: string): number =>
    Number(new RegExp(`^Max ${label} +\\S+ +(\\d+)`, 'm').exec(limits)?.[1]);
  // It first lowers its own limit to the number of process ids.
  const nproc = Math.min(hard('processes'), Number(read('/proc/sys/kernel/pid_max')));
  return Object.entries({ nofile: hard('open files'), nproc })
    .filter(([, most]) => most > 0)
    .map(([name, most]) => `--ulimit=${name}=${most}:${most}`);
}

/** Each engine's own settings could otherwise share the machine's namespaces, or hand on its proxy's password. */
function optionsOf(engine: Engine): string[] {
  return engine.kind === 'podman'
    ? [
        '--quiet',
        '--cgroups=enabled',
        '--pid=private',
        '--uts=private',
        '--systemd=false',
        '--http-proxy=false',
        '--env-host=false',
        ...ownResourceLimits(),
      ]
    : PROXY_VARIABLES.map((name) => `--env=${name}=`);
}

/** So that what it writes in a mount is the owner's. */
function asOwner({ isRootless, remapsUsers }: Engine): string[] {
  return [
    `--user=${isRootless ? '0:0' : [process.getuid?.(), process.getgid?.()].join(':')}`,
    ...(remapsUsers ? ['--userns=host'] : []),
    '--env=HOME=/tmp',
    // SELinux would deny every mount, unless the owner's files were relabelled for good.
    '--security-opt=label=disable',
  ];
}

/** A bot's text is only ever the value after an `=`, or a word after the `--`. */
export function createArguments(name: string, job: Job, engine: Engine, settings: Settings): string[] {
  const { memory, processes, cpus } = settings;
  const [program = '', ...words] = job.argv;
  return [
    'create',
    `--name=${name}`,
    '--label=gatehouse=run_container',
    '--rm',
    `--pull=${settings.pull ? 'missing' : 'never'}`,
    '--cap-drop=ALL',
    '--security-opt=no-new-privileges',
    '--ipc=private',
    '--log-driver=none',
    '--no-healthcheck',
    '--stop-timeout=0',
    ...(job.hasNetwork ? [] : ['--network=none']),
    ...(memory === null ? [] : [`--memory=${memory}`, `--memory-swap=${memory}`]),
    `--pids-limit=${processes ?? -1}`,
    ...(cpus === null ? [] : [`--cpus=${cpus}`]),
    ...optionsOf(engine),
    ...(job.mounts.length > 0 ? asOwner(engine) : []),
    ...job.mounts.map((mount) => mountOption(mount, engine)),
    ...(job.cwd === undefined ? [] : [`--workdir=${job.cwd}`]),
    ...settings.options,
    // The image's own entry point would run something other than what was checked. Podman reads this one as JSON.
    `--entrypoint=${engine.kind === 'podman' ? JSON.stringify([program]) : program}`,
    '--',
    job.image,
    ...words,
  ];
}
