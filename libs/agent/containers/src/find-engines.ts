import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type MachineSettings } from '#agent/access';
import { Unusable } from '#agent/builtins';
import { buildEnvironment, type Environment, findProgram } from '#agent/processes';
import type { Settings } from './settings.js';

/** An engine's command-line client. */
export interface Client {
  kind: 'docker' | 'podman';
  program: string;
  env: Environment;
}

export const PROXY_VARIABLES = ['HTTP', 'HTTPS', 'FTP', 'ALL', 'NO'].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);

/** These reach the client, and never a container. */
const CLIENT_VARIABLES = [
  ...['XDG_RUNTIME_DIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'DBUS_SESSION_BUS_ADDRESS', 'DOCKER_CONFIG'],
  ...['CONTAINERS_CONF', 'CONTAINERS_STORAGE_CONF', 'CONTAINERS_REGISTRIES_CONF', 'REGISTRY_AUTH_FILE'],
  ...PROXY_VARIABLES,
];

/** Docker Desktop on macOS and on Linux, Colima, OrbStack and Rancher Desktop. */
const SOCKETS_IN_HOME = ['.docker/run', '.docker/desktop', '.colima/default', '.orbstack/run', '.rd'];

const isSocket = (path: string): boolean => attempt(() => statSync(path).isSocket()) ?? false;

function dockerSocket(home: string): string {
  const { DOCKER_HOST: named, XDG_RUNTIME_DIR: runtime } = process.env;
  if (named && !named.startsWith('unix://'))
    throw new Unusable(
      'DOCKER_HOST is not a unix:// socket, so mounts could not be checked on this disk. Unset it.',
    );
  const folders = [
    ...(runtime ? [runtime] : []),
    ...SOCKETS_IN_HOME.map((path) => join(home, path)),
    '/var/run',
  ];
  const places = named
    ? [named.slice('unix://'.length)]
    : folders.map((folder) => join(folder, 'docker.sock'));
  const socket = places.find(isSocket);
  if (!socket)
    throw new Unusable(
      'The docker client is installed, but no Docker engine is running. Start it, or install Podman.',
    );
  try {
    accessSync(socket, constants.W_OK);
  } catch {
    throw new Unusable(
      `This user may not use ${socket}. Add it to the docker group and restart the agent, or install Podman.`,
    );
  }
  return socket;
}

/** The clients that may work, the preferred first. It runs nothing and connects to nothing. */
export function findClients(wanted: Settings['engine'], { host, passEnv }: MachineSettings): Client[] {
  const env = buildEnvironment(host.home, [...passEnv, ...CLIENT_VARIABLES]);
  const clients: Client[] = [];
  let problem = `${wanted ? `There is no ${wanted}` : 'Neither Docker nor Podman is'} on the agent's PATH. Install ${wanted ? 'it' : 'one'}, or set builtins.sandbox to false.`;
  for (const kind of wanted ? [wanted] : (['docker', 'podman'] as const)) {
    const program = findProgram(kind, env);
    if (!program) continue;
    try {
      const socket = kind === 'docker' && { DOCKER_HOST: `unix://${dockerSocket(host.home)}` };
      clients.push({ kind, program, env: { ...env, ...socket } });
    } catch (error) {
      problem = (error as Unusable).message;
    }
  }
  if (clients.length === 0) throw new Unusable(problem);
  return clients;
}

/** Where a client keeps its settings and state, which name programs that it runs outside any container. */
export function foldersOf({ kind, env }: Client): string[] {
  const folder = (variable: string, usual: string): string =>
    env[variable] || join(env['HOME'] ?? '/', usual);
  if (kind === 'docker') return [folder('DOCKER_CONFIG', '.docker')];
  return [folder('XDG_CONFIG_HOME', '.config'), folder('XDG_DATA_HOME', '.local/share')].map((base) =>
    join(base, 'containers'),
  );
}
