import { EXIT } from './exit-codes.js';
import { FINAL_MESSAGES } from './reporter.js';
import { RunningAgent } from './running-agent.js';
import { log, logProblem } from './terminal.js';

export const DRAIN_MS = 30_000;

/** Runs the agent, and gives its exit code. */
export async function start(configFile: string, version: string): Promise<number> {
  const agent = new RunningAgent(configFile, version);
  stopOnSignals(agent);
  const reason = await agent.run();
  if (reason !== 'stopped') {
    logProblem(FINAL_MESSAGES[reason]);
    return EXIT.turnedAway;
  }
  log('Stopped.');
  return EXIT.ok;
}

/** SIGHUP too, which is a closed terminal: a reload needs no signal. */
function stopOnSignals(agent: RunningAgent): void {
  let draining = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => {
      if (!draining)
        log(
          `Stopping once running calls finish, in ${DRAIN_MS / 1000} s at most. A second signal stops them now.`,
        );
      agent.stopWithin(draining ? 0 : DRAIN_MS);
      draining = true;
    });
}
