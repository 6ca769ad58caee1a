import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '#testing/harness';
import { checkAuditLog } from '../audit-check.js';
import { Echoes, toolCalls } from '../driver/workload.js';
import type { Options } from '../options.js';
import { programPath } from '../paths.js';
import { atMost, type Findings, progress } from '../report.js';
import { interleave, MANY_CALLERS, medians, ratio, type Subject } from '../rounds.js';
import { freeAddress, Sandbox } from '../system/sandbox.js';
import { familyMeter, IDLE_MS, processMeter } from '../system/usage.js';
import { startFloor } from '../targets/floor.js';
import { Gatehouse } from '../targets/gatehouse.js';
import { sourceCases } from './source-cases.js';
import { LARGE_RESULT_BYTES, readingOf } from './tool-cases.js';

const BUILT_IN = 'built-in tools';
const FLOOR = 'floor';

/** The same two calls through each kind of source, each on an agent of its own. */
export async function sourcesSuite(options: Options): Promise<Findings> {
  const { seconds, rounds } = options;
  const gatehouse = await Gatehouse.start(options);
  const floor = await startFloor();
  const sandbox = new Sandbox();
  const web = await freeAddress();
  await sandbox
    .startNode('echo', [programPath('echo-http-server'), web.port])
    .until(async () => (await fetch(web)).ok);
  const idleNode = sandbox.startNode('idle-node', ['-e', 'process.stdin.resume()']);

  const agents = [];
  for (const { name, type, config } of [
    { name: BUILT_IN, type: 'agent', config: { builtins: { sandbox: true, browser: true } } } as const,
    ...sourceCases(scratchFolder(), web),
  ]) {
    progress(`Starting an agent for the ${name}`);
    const agent = await gatehouse.addAgent(config, type, { tools: ['ech*', 'read_*', 'system_*'] });
    agents.push({ name, agent });
  }
  await sleep(IDLE_MS);
  const nodeMb = processMeter(idleNode.pid).memoryMb();
  const idleMb = new Map(agents.map(({ name, agent }) => [name, processMeter(agent.pid).memoryMb()]));
  const familyMb = new Map(agents.map(({ name, agent }) => [name, familyMeter(agent.pid).memoryMb()]));

  const echoes = new Echoes();
  const reading = readingOf(gatehouse.folder, LARGE_RESULT_BYTES);
  const wholeFile = { ...reading, args: { path: reading.args['path'] } };
  const small: Subject[] = [];
  const large: Subject[] = [{ name: FLOOR, workload: toolCalls(floor.reader, () => wholeFile) }];
  for (const { name, agent } of agents) {
    const isBuiltIn = name === BUILT_IN;
    const workload = toolCalls(await agent.client(isBuiltIn ? 'system_info' : 'echo'), echoes.next);
    small.push({ name, workload, meters: { agent: processMeter(agent.pid) } });
    large.push({
      name,
      workload: toolCalls(await agent.client('read_file'), () => (isBuiltIn ? reading : wholeFile)),
    });
  }
  const many = await interleave(small, { callers: MANY_CALLERS, seconds: seconds / 2 }, rounds);
  const one = await interleave(small, { callers: 1, seconds: seconds / 8 }, rounds);
  const big = await interleave(large, { callers: 1, seconds: seconds / 4 }, rounds);

  const speeds = large.map(({ name }) => ({
    Source: name,
    [`calls/s, ${MANY_CALLERS} callers`]: many.get(name)?.callsPerSecond,
    'Agent CPU ms per 1,000': many.get(name)?.cpuMsPer1000['agent'],
    'p50 ms, 1 caller': one.get(name)?.p50Ms,
    'p50 ms, 4 MB result': big.get(name)?.p50Ms,
  }));
  const memory = [['bare Node', nodeMb] as const, ...idleMb].map(([name, mb]) => ({
    Source: name,
    "The agent's idle RSS MB": mb,
    'Against bare Node': mb / nodeMb,
    'PSS MB with its children': familyMb.get(name),
  }));
  return {
    tables: [
      { title: 'Sources', rows: speeds },
      { title: "The agent's memory", rows: memory },
    ],
    verdicts: [
      ...agents.map(({ name }) =>
        atMost(`${name}, 4 MB result against the floor`, ratio(medians(big, 'p50Ms'), name, FLOOR), 2),
      ),
      atMost("the idle agent's RSS against bare Node", (idleMb.get(BUILT_IN) ?? NaN) / nodeMb, 1.5),
    ],
    notes: [await checkAuditLog(gatehouse.api, echoes)],
  };
}
