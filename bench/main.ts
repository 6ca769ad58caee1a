import { availableParallelism, cpus, totalmem } from 'node:os';
import { cleanUp } from '#testing/harness';
import { parseOptions, type Options, type SuiteName } from './options.js';
import { figure, markdown, progress, type Findings } from './report.js';
import { callsSuite } from './suites/calls.js';
import { consoleSuite } from './suites/console.js';
import { logSuite } from './suites/log.js';
import { scaleSuite } from './suites/scale.js';
import { sourcesSuite } from './suites/sources.js';
import { startSuite } from './suites/start.js';
import { toolsSuite } from './suites/tools.js';
import { isIsolated, requireNamespaces, runIsolated } from './system/isolation.js';
import { installPeers } from './targets/install-peers.js';
import { PEER_TARGETS } from './targets/target.js';

const SUITES: Record<SuiteName, (options: Options) => Promise<Findings>> = {
  calls: callsSuite,
  scale: scaleSuite,
  log: logSuite,
  tools: toolsSuite,
  sources: sourcesSuite,
  start: startSuite,
  console: consoleSuite,
};

function conditions({ rounds, seconds, profile }: Options): string {
  const machine = `${availableParallelism()} cores (${cpus()[0]?.model ?? 'unknown'}), ${figure(totalmem() / 2 ** 30)} GB`;
  return (
    `Measured on ${new Date().toISOString().slice(0, 10)}: ${machine}, Node ${process.versions.node}, ` +
    `\`--rounds ${rounds} --seconds ${seconds}\`${profile ? ', with Gatehouse slowed by the profiler' : ''}. ` +
    'A figure with a range is the median of the rounds, then the lowest and the highest.'
  );
}

async function runSuites(options: Options): Promise<void> {
  const interrupted = Promise.withResolvers<never>();
  interrupted.promise.catch(() => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => interrupted.reject(new Error(`Stopped by ${signal}.`)));
  }

  const suites: Partial<Record<SuiteName, Findings>> = {};
  if (!options.json) console.log(conditions(options));
  for (const name of options.suites) {
    progress(`Suite: ${name}`);
    const findings = await Promise.race([SUITES[name](options), interrupted.promise]).finally(cleanUp);
    suites[name] = findings;
    if (!options.json) console.log(`\n${markdown(name, findings)}`);
  }
  if (options.json) console.log(JSON.stringify({ conditions: conditions(options), suites }, null, 2));
}

function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}: ${explain(error.cause)}` : error.message;
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (isIsolated()) {
    await runSuites(options);
  } else {
    requireNamespaces();
    if (options.suites.includes('calls') && options.only.some((name) => PEER_TARGETS.includes(name)))
      installPeers();
    process.exitCode = await runIsolated();
  }
} catch (error) {
  console.error(explain(error));
  // An interrupted suite is still under way, with nothing left to measure.
  process.exit(1);
}
