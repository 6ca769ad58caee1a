import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Protection } from '#agent/access';
import { loadConfig, proxyFor } from '#agent/config';
import { Link } from '#agent/link';
import { SourceSet } from '#agent/sources';
import { EXIT } from './exit-codes.js';
import { planSources, thisHost } from './plans.js';
import { ProtectedPaths } from './protected-paths.js';
import { FINAL_MESSAGES, Reporter } from './reporter.js';
import { log, logProblem } from './terminal.js';

export const DRAIN_MS = 30_000;

/** How long the agent holds back for its sources, so that it usually comes online with all its tools. */
const FIRST_OFFER_MS = 5000;

/** Runs the agent, and gives its exit code. */
export async function start(configFile: string, version: string): Promise<number> {
  const config = loadConfig(configFile);
  const proxy = proxyFor(new URL(config.platformUrl), process.env);
  const paths = new ProtectedPaths(configFile);
  const sources = new SourceSet({
    changed: () => link.register(),
    warn: (message) => logProblem(`Warning: ${message}`),
  });
  const reporter = new Reporter(config.platformUrl, sources);
  const link = new Link({
    url: config.platformUrl,
    key: config.agentKey,
    ca: config.ca,
    proxy,
    host: { ...thisHost(), version, hostname: hostname(), arch: process.arch },
    sources,
    onEvent(event) {
      if (event.type === 'welcome') paths.hide(event.protectedPaths);
      reporter.report(event);
    },
  });
  stopOnSignals(link);

  log(`gatehouse-agent ${version} is dialling ${config.platformUrl}${proxy ? ` through ${proxy.host}` : ''}`);
  for (const warning of config.warnings) logProblem(`Warning: ${warning}`);
  const opened = sources.apply(planSources(config, new Protection(() => paths.hidden, paths.readOnly)));
  await Promise.race([opened, sleep(FIRST_OFFER_MS)]);
  const reason = await link.run().finally(() => sources.close());
  if (reason !== 'stopped') {
    logProblem(FINAL_MESSAGES[reason]);
    return EXIT.turnedAway;
  }
  log('Stopped.');
  return EXIT.ok;
}

function stopOnSignals(link: Link): void {
  let draining = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => {
      if (draining) {
        link.stop();
        return;
      }
      draining = true;
      log(
        `Stopping once running calls finish, in ${DRAIN_MS / 1000} s at most. A second signal stops them now.`,
      );
      link.drain(DRAIN_MS);
    });
}
