import { loadConfig } from '#agent/config';
import { commandFor } from '../agent-files.js';
import { findProcess, restartAgent, stopProcess } from '../background.js';
import { EXIT } from '../exit-codes.js';
import { installedService } from '../service/service.js';
import { print } from '../terminal.js';

export async function stop({ config, now }: { config: string; now?: boolean }): Promise<number> {
  const running = findProcess(config);
  if (running) {
    print(`Stopping the agent (process ${running.pid}) ${now ? 'now' : 'once its calls finish'}.`);
    await stopProcess(running, { now });
  }
  // Even if nothing runs: the manager may be about to start it again after a failure.
  const service = installedService(config);
  service?.stop();
  print(running ? 'Stopped.' : `No agent is running with ${config}`);
  if (service)
    print(
      `Its service is still installed, and starts again at the next boot or login. To start it now: ${commandFor(config, 'restart')}`,
    );
  return EXIT.ok;
}

export function restart({ config }: { config: string }): Promise<number> {
  // An agent that runs on earlier settings is not given up for one that cannot start.
  loadConfig(config);
  return restartAgent(config);
}
