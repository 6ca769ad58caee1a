import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Refusal } from '#agent/sources';
import type { Confinement } from '#common/contracts';
import { parseCommandLine, POLICY_LIMITS, type Host } from '#common/policy';
import { type Access, type DiskAccess, attempt, existingRealPath } from '#agent/access';
import { Gate } from '../gate.js';
import { pathGuards, pathParameter, textResult, ToolFailure, type Result, type Tool } from '../tool.js';
import { Bubblewrap } from './bubblewrap.js';
import { checkedArgv, GlobExpander } from './checked-words.js';
import { buildEnvironment, isProgram, runProcessTree, type Exit } from '#agent/processes';

const COMMANDS_AT_ONCE = 16;
const WHOLE_ACCOUNT = "has this user's whole account, the agent's key included";
const REMEDY =
  'The machine\'s owner can install bubblewrap (Linux) and let it create user namespaces, or set "waive_confinement: true" in agent.yaml.';

interface Args {
  command: string;
  cwd?: string;
}

export interface Shell {
  /** Absent where there is no POSIX shell. */
  tool?: Tool<Args>;
  confinement: Confinement;
  warnings: string[];
  close(): Promise<void>;
}

const DEFINITION: Omit<Tool<Args>, 'run'> = {
  name: 'run_shell',
  title: 'Run a command',
  description:
    'Runs a shell command and gives its output, with the exit code if it fails. There is no input or terminal, nothing ' +
    'carries over between calls, and background processes end with the command. Long output is cut in the middle. ' +
    'If commands are limited, use plain commands joined by |, &&, || or ;, with quotes, file globs, 2>&1, >/dev/null ' +
    'and one leading "cd DIR &&", but no variables, substitutions or other redirects. If paths are limited, the command ' +
    'sees only those, and what it writes elsewhere in /tmp or the home folder is discarded.',
  parameters: {
    command: {
      type: 'string',
      minLength: 1,
      maxLength: POLICY_LIMITS.lengthPerCall,
      description: 'The command line.',
    },
    cwd: pathParameter('The working folder (by default the first allowed one)'),
  },
  required: ['command'],
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  guards: [{ argument: 'command', dimension: 'commands' }, ...pathGuards('cwd')],
};

const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

function enter(path: string, disk: DiskAccess, from?: string): string {
  const real = disk.resolve(path, 'read', from);
  if (!isFolder(real))
    throw new ToolFailure(`the working folder ${JSON.stringify(path)} is missing or is not a folder`);
  return real;
}

function defaultFolder(access: Access, disk: DiskAccess): string | undefined {
  const candidates = access.limits('paths')
    ? disk.roots.map((root) => root.real)
    : [access.host.cwd, access.host.home];
  return candidates
    .flatMap((path) => existingRealPath(path) ?? [])
    .find((real) => disk.allows(real) && isFolder(real));
}

export function resultOfExit({ code, stdout, stderr }: Exit, ...notes: string[]): Result {
  const sections = [stdout, stderr && `[stderr]\n${stderr}`, code === 0 ? '' : `[Exit code ${code}]`].filter(
    Boolean,
  );
  const text = sections.reduce(
    (all, section) => all + (all.endsWith('\n') ? '' : '\n') + section,
    sections.shift() ?? '[No output]',
  );
  return { ...textResult(text, ...notes), ...(code !== 0 && { isError: true }) };
}

function warningsFor(sandbox: Bubblewrap | string | undefined): string[] {
  if (sandbox === undefined) {
    return [
      `Confinement is waived: "paths" does not reach run_shell, which ${WHOLE_ACCOUNT}. Remove waive_confinement from agent.yaml, or turn builtins.shell_exec off.`,
    ];
  }
  return typeof sandbox === 'string'
    ? [
        `Commands cannot be confined: ${sandbox}. run_shell is refused under "paths", and otherwise ${WHOLE_ACCOUNT}. ${REMEDY}`,
      ]
    : [];
}

export async function createShell(options: {
  host: Host;
  passEnv: string[];
  waiveConfinement: boolean;
}): Promise<Shell> {
  if (!isProgram('/bin/sh')) {
    const warnings = [
      'run_shell is not offered, because it needs /bin/sh. On Windows, run the agent in WSL.',
    ];
    return { confinement: 'unavailable', warnings, close: () => Promise.resolve() };
  }
  const { home } = options.host;
  const env = buildEnvironment(home, options.passEnv);
  const ordinaryShell = isProgram('/bin/bash') ? '/bin/bash' : '/bin/sh';
  const sandbox = options.waiveConfinement ? undefined : await Bubblewrap.probe(env, home);
  const confined = sandbox instanceof Bubblewrap ? sandbox : undefined;
  const gate = new Gate(COMMANDS_AT_ONCE, 'commands');
  const calls = new Map<AbortController, Promise<unknown>>();

  async function runCommand(
    { command, cwd: given }: Args,
    access: Access,
    signal: AbortSignal,
  ): Promise<Result> {
    const disk = access.onDisk();
    let cwd =
      given === undefined
        ? (defaultFolder(access, disk) ?? (confined ? '/tmp' : tmpdir()))
        : enter(given, disk);
    let argv = [ordinaryShell, '-c', '--', command];
    if (access.limits('commands')) {
      const { folder, commands } = parseCommandLine(command, home);
      if (folder) {
        const [match = '', ...others] = await new GlobExpander(cwd, disk, signal).expand(folder);
        if (others.length > 0) throw new ToolFailure('the glob after "cd" matches more than one name');
        cwd = enter(match, disk, cwd);
      }
      argv = await checkedArgv(commands, new GlobExpander(cwd, disk, signal), access);
    }
    const launch = { argv, cwd, env };
    return resultOfExit(
      await (confined ? confined.run(launch, disk, signal) : runProcessTree(launch, signal)),
    );
  }

  const run: Tool<Args>['run'] = async (args, access, call) => {
    if (typeof sandbox === 'string' && access.limits('paths')) {
      const message = `Commands cannot be kept within the allowed paths on this machine: ${sandbox}. ${REMEDY}`;
      throw new Refusal('PERMISSION_DENIED', message, 'confinement: unavailable');
    }
    if (args.command.includes('\0'))
      throw new Refusal('INVALID_PARAM', 'A command cannot hold a NUL character.');
    call.signal.throwIfAborted();
    const stop = new AbortController();
    const abort = (): void => stop.abort(call.signal.reason);
    call.signal.addEventListener('abort', abort);
    const result = gate.run(stop.signal, () => runCommand(args, access, stop.signal));
    calls.set(stop, result);
    try {
      return await result;
    } finally {
      calls.delete(stop);
      call.signal.removeEventListener('abort', abort);
    }
  };

  return {
    tool: { ...DEFINITION, run },
    confinement: confined ? 'confined' : options.waiveConfinement ? 'waived' : 'unavailable',
    warnings: warningsFor(sandbox),
    async close() {
      for (const stop of calls.keys()) stop.abort();
      await Promise.allSettled(calls.values());
    },
  };
}
