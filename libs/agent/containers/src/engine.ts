import * as z from 'zod';
import { attempt } from '#agent/access';
import { Unusable } from '#agent/builtins';
import { type Exit, runProcessTree } from '#agent/processes';
import type { Client } from './find-engines.js';
import type { Settings } from './settings.js';

export const STEP_TIMEOUT_MS = 20_000;
const CAPS = ['memory', 'processes', 'cpus'] as const;

/** What an engine says of itself. */
export interface Abilities {
  enforces: Record<(typeof CAPS)[number], boolean>;
  /** Root in its containers is the owner outside. */
  isRootless: boolean;
  /** Docker's `userns-remap`: no user in its containers is the owner. */
  remapsUsers: boolean;
  /** It can mount a container's folders, and wait there while the agent looks at them. */
  showsMounts: boolean;
}

export type Engine = Client & Abilities;

const dockerInfo = z
  .object({
    OSType: z.literal('linux'),
    MemoryLimit: z.boolean(),
    PidsLimit: z.boolean(),
    CpuCfsQuota: z.boolean(),
    SecurityOptions: z.array(z.string()).nullish(),
  })
  .transform((info): Abilities => ({
    enforces: { memory: info.MemoryLimit, processes: info.PidsLimit, cpus: info.CpuCfsQuota },
    isRootless: info.SecurityOptions?.includes('name=rootless') ?? false,
    remapsUsers: info.SecurityOptions?.includes('name=userns') ?? false,
    showsMounts: false,
  }));

const podmanInfo = z
  .object({
    host: z.object({
      cgroupVersion: z.string(),
      cgroupControllers: z.array(z.string()).nullish(),
      serviceIsRemote: z.boolean(),
      security: z.object({ rootless: z.boolean() }),
    }),
  })
  // On macOS the service is the machine's own virtual one. On Linux its disk would be another machine's.
  .refine(({ host }) => !host.serviceIsRemote || process.platform !== 'linux')
  .transform(({ host }): Abilities => {
    const isRootless = host.security.rootless;
    const controllers = isRootless && host.cgroupVersion === 'v1' ? [] : (host.cgroupControllers ?? []);
    const has = (name: string): boolean => controllers.includes(name);
    const enforces = { memory: has('memory'), processes: has('pids'), cpus: has('cpu') };
    return { enforces, isRootless, remapsUsers: false, showsMounts: !host.serviceIsRemote };
  });

export function runClient(
  { program, env }: Client,
  args: readonly string[],
  signal: AbortSignal,
): Promise<Exit> {
  return runProcessTree({ argv: [program, ...args], cwd: '/', env }, signal);
}

/** The end of a client's complaint, which is where the cause is. */
export const complaintOf = ({ stderr }: Pick<Exit, 'stderr'>): string =>
  stderr.trim().slice(-600) || 'it gave no reason';

/** Both engines run without a cap that they cannot enforce, and only warn. */
export function readAbilities(kind: Client['kind'], infoJson: string, settings: Settings): Abilities {
  const { data } = (kind === 'docker' ? dockerInfo : podmanInfo).safeParse(
    attempt((): unknown => JSON.parse(infoJson)),
  );
  if (!data)
    throw new Unusable(`"${kind} info" shows no engine for Linux containers on this machine. Start one.`);
  const lacking = CAPS.filter((cap) => settings[cap] !== null && !data.enforces[cap]);
  if (lacking.length === 0) return data;
  throw new Unusable(
    `${kind} cannot cap ${lacking.join(' or ')} on this machine. Give this user cgroup v2 with those controllers, or, to do without, set ${lacking.map((cap) => `"${cap}: none"`).join(' and ')} under "containers" in agent.yaml.`,
  );
}

async function ask(client: Client, settings: Settings, signal: AbortSignal): Promise<Engine> {
  const info = await runClient(client, ['info', '--format', '{{json .}}'], signal).catch(() => ({
    code: 1,
    stdout: '',
    stderr: 'it did not answer',
  }));
  if (info.code !== 0)
    throw new Unusable(
      `${client.kind} does not work: ${complaintOf(info)}\nMake "${client.kind} info" succeed for the agent's user.`,
    );
  return { ...client, ...readAbilities(client.kind, info.stdout, settings) };
}

/** The first of these clients whose engine answers and enforces the caps. */
export async function chooseEngine(clients: readonly Client[], settings: Settings): Promise<Engine> {
  const problems: string[] = [];
  for (const client of clients) {
    try {
      return await ask(client, settings, AbortSignal.timeout(STEP_TIMEOUT_MS));
    } catch (error) {
      problems.push((error as Unusable).message);
    }
  }
  throw new Unusable(problems.join('\n'));
}
