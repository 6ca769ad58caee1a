import { posix } from 'node:path';
import type { Access, Machine } from '#agent/access';
import {
  checkedArgv,
  Gate,
  pathGuards,
  pathParameter,
  type Provider,
  requireOutOfReach,
  type Result,
  resultOfExit,
  type Tool,
} from '#agent/builtins';
import { Refusal } from '#agent/sources';
import { normaliseImage, parseCommandLine, POLICY_LIMITS, Unacceptable } from '#common/policy';
import { NotStarted, runContainer } from './container.js';
import { chooseEngine, type Engine } from './engine.js';
import { type Client, findClients, foldersOf } from './find-engines.js';
import { planMounts, type WantedMounts } from './mounts.js';
import type { Settings } from './settings.js';

const CONTAINERS_AT_ONCE = 4;
const MAX_MOUNTS = 16;
const KILLED = 137;
/** To Podman, `dir:5000/app` is a folder of this machine, and no registry. */
const TRANSPORT =
  /^(?:atomic|containers-storage|dir|docker|docker-archive|docker-daemon|oci|oci-archive|ostree|sif|tarball):/;

interface Args extends WantedMounts {
  image: string;
  command: string;
  cwd?: string;
}

function definitionFor({ network }: Settings): Omit<Tool<Args>, 'run'> {
  const mounts = { type: 'array', items: pathParameter('A folder or file'), maxItems: MAX_MOUNTS } as const;
  return {
    name: 'run_container',
    title: 'Run a command in a container',
    description:
      'Runs a shell command in a new container and gives its output, with the exit code if it fails. The container has ' +
      `${network ? '' : 'no network, '}no input and no privileges. It is removed afterwards, so only what it writes to a mount is kept. ` +
      'A mount has the same path inside as on the machine. If commands are limited, use plain commands joined by |, &&, || ' +
      'or ;, with no variables, substitutions or globs.',
    parameters: {
      image: {
        type: 'string',
        minLength: 1,
        maxLength: 600,
        description: 'Such as "node:22" or "ghcr.io/acme/app:1".',
      },
      command: {
        type: 'string',
        minLength: 1,
        maxLength: POLICY_LIMITS.lengthPerCall,
        description: 'The command line.',
      },
      mounts: { ...mounts, description: 'What it may read and write.' },
      read_only_mounts: { ...mounts, description: 'What it may only read.' },
      cwd: {
        type: 'string',
        minLength: 1,
        maxLength: POLICY_LIMITS.valueLength,
        description:
          'The working folder in the container: absolute, or relative to the first mounted folder, which is the default.',
      },
    },
    required: ['image', 'command'],
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: network },
    guards: [
      { argument: 'image', dimension: 'images' },
      { argument: 'command', dimension: 'commands' },
      ...pathGuards('mounts', 'read_only_mounts'),
    ],
  };
}

function imageOf(written: string): string {
  try {
    const image = normaliseImage(written);
    if (TRANSPORT.test(image))
      throw new Unacceptable('an engine would not take its first part for a registry');
    return image;
  } catch (error) {
    if (!(error instanceof Unacceptable)) throw error;
    throw new Refusal('INVALID_PARAM', `The image cannot be used: ${error.message}.`);
  }
}

/** Under `commands` the checked words run as they are: the agent cannot see into an image to expand a glob. */
async function launchOf(command: string, access: Access): Promise<{ argv: string[]; folder?: string }> {
  if (!access.limits('commands')) return { argv: ['/bin/sh', '-c', '--', command] };
  const { folder, commands } = parseCommandLine(command, access.host.home);
  const inShell = await checkedArgv(commands, { expand: ({ value }) => Promise.resolve([value]) }, access);
  const [only] = commands;
  // One plain command needs no shell, which some images lack.
  const isPlain = commands.length === 1 && only?.redirects.length === 0 && only.words[0]?.value;
  return { argv: isPlain ? only.words.map(({ value }) => value) : inShell, folder: folder?.value };
}

export class Containers implements Provider {
  readonly tools: Tool<Args>[];
  private engine: Promise<Engine> | undefined;
  private readonly gate = new Gate(CONTAINERS_AT_ONCE, 'containers');
  private readonly calls = new Map<AbortController, Promise<unknown>>();

  constructor(
    private readonly settings: Settings,
    private readonly machine: Machine,
  ) {
    this.tools = [
      { ...definitionFor(settings), run: (args, access, { signal }) => this.queue(args, access, signal) },
    ];
  }

  find(): Client[] {
    const clients = findClients(this.settings.engine, this.machine.settings);
    for (const folder of clients.flatMap(foldersOf)) this.machine.protection.keepReadOnly(folder);
    return clients;
  }

  tryOut(): Promise<Engine> {
    const engine = chooseEngine(this.find(), this.settings);
    engine.catch(() => (this.engine = undefined));
    return (this.engine = engine);
  }

  async close(): Promise<void> {
    for (const stop of this.calls.keys()) stop.abort();
    await Promise.allSettled(this.calls.values());
  }

  private async queue(args: Args, access: Access, cancel: AbortSignal): Promise<Result> {
    const stop = new AbortController();
    const signal = AbortSignal.any([cancel, stop.signal]);
    const result = this.gate.run(signal, () => this.run(args, access, signal));
    this.calls.set(stop, result);
    try {
      return await result;
    } catch (error) {
      // The fault may be the engine's, which then takes the tool away.
      if (error instanceof NotStarted) await this.tryOut();
      throw error;
    } finally {
      this.calls.delete(stop);
    }
  }

  private async run(args: Args, access: Access, signal: AbortSignal): Promise<Result> {
    const { settings } = this;
    if (args.command.includes('\0') || args.cwd?.includes('\0'))
      throw new Refusal('INVALID_PARAM', 'A command or folder cannot hold a NUL character.');
    const image = imageOf(args.image);
    const { argv, folder } = await launchOf(args.command, access);
    for (const { program } of this.find()) requireOutOfReach(program, access);
    const engine = await (this.engine ?? this.tryOut());
    const { mounts, firstFolder, notes } = planMounts(args, access.onDisk(), engine.showsMounts);
    const steps = [firstFolder, args.cwd?.replace(/^~(?=\/|$)/, () => access.host.home), folder].filter(
      (step) => step !== undefined,
    );
    const cwd = steps.length > 0 ? posix.resolve('/', ...steps) : undefined;
    // Nothing holds a container's connections to `hosts`.
    const hasNetwork = settings.network && !access.limits('hosts');

    const exit = await runContainer({ image, argv, cwd, mounts, hasNetwork }, engine, settings, signal);
    if (settings.network && !hasNetwork) notes.push('It had no network, because hosts are limited.');
    if (exit.code === KILLED && settings.memory !== null)
      notes.push(
        `It was killed, perhaps for passing its ${Math.round(settings.memory / 2 ** 20)} MiB of memory.`,
      );
    return resultOfExit(exit, ...notes);
  }
}
