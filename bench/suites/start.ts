import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import manifest from '#package' with { type: 'json' };
import { WrongReply } from '../driver/replies.js';
import type { Options } from '../options.js';
import { CLI } from '../paths.js';
import { atMost, progress, type Findings } from '../report.js';
import { interleave, medians, ratio, type Subject } from '../rounds.js';
import { spread } from '../statistics.js';
import { Sandbox } from '../system/sandbox.js';
import { AGENT_NAME, Gatehouse } from '../targets/gatehouse.js';

const BARE_NODE = 'node -e 0';

function command(name: string, args: string[], env: NodeJS.ProcessEnv, expected: string): Subject {
  const call = async (): Promise<number> => {
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    if (!stdout.includes(expected)) throw new WrongReply(`it lacks "${expected}"`, stdout);
    return performance.now();
  };
  return { name, workload: () => Promise.resolve({ call, close: () => undefined }) };
}

export async function startSuite(options: Options): Promise<Findings> {
  const gatehouse = await Gatehouse.start(options);
  const firstStartMs = gatehouse.startMs;
  const sandbox = new Sandbox();

  const env = { ...sandbox.env, GATEHOUSE_URL: gatehouse.api.url, GATEHOUSE_TOKEN: gatehouse.adminToken };
  const commands = [
    command('gatehouse --version', [CLI, '--version'], env, manifest.version),
    command('gatehouse agents list', [CLI, 'agents', 'list'], env, AGENT_NAME),
  ];
  const subjects = [command(BARE_NODE, ['-e', '0'], env, ''), ...commands];
  const times = await interleave(subjects, { callers: 1, seconds: options.seconds / 2 }, options.rounds);

  progress('Restarting the server');
  const restartsMs = [];
  for (let round = 0; round < options.rounds; round++) {
    await gatehouse.restart();
    restartsMs.push(gatehouse.startMs);
  }

  const starts = [
    ...[...times].map(([name, { p50Ms }]) => ({ Program: name, ms: p50Ms })),
    { Program: 'gatehouse serve, creating its database (one run)', ms: firstStartMs },
    { Program: 'gatehouse serve', ms: spread(restartsMs) },
  ];
  return {
    tables: [{ title: 'Start', rows: starts }],
    verdicts: commands.map(({ name }) =>
      atMost(`${name} against ${BARE_NODE}`, ratio(medians(times, 'p50Ms'), name, BARE_NODE), 3),
    ),
    notes: [],
  };
}
