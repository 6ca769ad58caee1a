import { AGENT_DIR, ConfigError } from '#agent/config';
import { commandFor, logFileOf } from './agent-files.js';
import { EXIT } from './exit-codes.js';
import { FINAL_MESSAGES } from './reporter.js';
import { findRunning, Recorder, type Starter } from './run-record.js';
import { RunningAgent } from './running-agent.js';
import { log, logFatal, logProblem, logTo, printError } from './terminal.js';

export const DRAIN_MS = 30_000;

/** After this, whoever stops an agent ends it by force. */
export const STOP_LIMIT_MS = DRAIN_MS + 10_000;

/** Runs the agent, and gives its exit code. */
export async function start(configFile: string, version: string, startedBy: Starter): Promise<number> {
  const logFile = logFileOf(configFile);
  const recorder = new Recorder({ configFile, logFile, version, startedBy });
  // Written before the look for a rival, so that of two that start together at least one sees the other.
  const isRecorded = recorder.update({});
  const rival = findRunning(configFile);
  if (rival) {
    printError(
      `An agent is already running with ${configFile} (process ${rival.pid}, ${rival.startedBy}). ` +
        `It picks up changes to that file by itself. To stop it: ${commandFor(configFile, 'stop')}`,
    );
    return EXIT.alreadyRunning;
  }

  // The other two have no output but the log file itself.
  logTo(logFile, { echo: startedBy === 'foreground' || startedBy === 'systemd' });
  process.on('uncaughtException', (error) => {
    logFatal(`The agent failed unexpectedly: ${error.stack ?? String(error)}`);
    process.exit(EXIT.failed);
  });
  if (!isRecorded)
    logProblem(`Warning: ${AGENT_DIR} is not writable, so status, stop and logs miss this agent.`);
  const code = await serve(configFile, version, recorder).catch((error: unknown) => {
    logFatal(error instanceof Error ? error.message : String(error));
    return error instanceof ConfigError ? EXIT.usage : EXIT.failed;
  });
  // launchd restarts after every code but 0, and no restart mends these.
  return startedBy === 'launchd' && (code === EXIT.usage || code === EXIT.turnedAway) ? EXIT.ok : code;
}

async function serve(configFile: string, version: string, recorder: Recorder): Promise<number> {
  const agent = new RunningAgent(configFile, version, recorder);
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
