import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { loadConfig } from '#agent/config';
import { commandFor, envFileOf } from '../agent-files.js';
import { findProcess, restartAgent, stopProcess } from '../background.js';
import { EXIT } from '../exit-codes.js';
import { launchOf } from '../service/launch.js';
import { installedService, type Service, serviceFor } from '../service/service.js';
import { saveVariables, variablesLackedByService } from '../service/variables.js';
import { print, printError } from '../terminal.js';

export interface InstallOptions {
  config: string;
  saveEnv?: boolean;
  print?: boolean;
}

export async function installService(options: InstallOptions): Promise<number> {
  const { config: configFile } = options;
  const config = loadConfig(configFile);
  const service = serviceFor(configFile);
  if (!service)
    throw new Error(
      `Neither systemctl nor launchctl is on PATH. Run "${commandFor(configFile, 'start')}" under your own supervisor.`,
    );
  const definition = service.render(launchOf(configFile, service));
  if (options.print) {
    process.stdout.write(definition);
    return EXIT.ok;
  }
  if (existsSync(service.file) && !installedService(configFile))
    throw new Error(
      `${service.file} exists, and was not installed for this agent. Stop and remove that service first.`,
    );

  register(service, definition);
  print(`Installed ${service.file}. ${service.lifetime()}`);
  const lacked = variablesLackedByService(configFile, config);
  const saved = options.saveEnv ? saveVariables(configFile, lacked) : [];
  if (saved.length > 0) print(`Saved ${saved.join(', ')} in ${envFileOf(configFile)}`);
  const left = lacked.filter((name) => !saved.includes(name));
  if (left.length > 0) {
    const canCopy = !options.saveEnv && left.some((name) => process.env[name]);
    printError(
      `Warning: a service does not get your shell's variables, so it will lack ${left.join(', ')}. ` +
        `Put NAME=value lines in ${envFileOf(configFile)}` +
        (canCopy
          ? `, or copy them from this shell with: ${commandFor(configFile, 'service install --save-env')}`
          : ''),
    );
  }
  return restartAgent(configFile);
}

/** If the manager will not have it, all is left as it was, and a running agent goes on running. */
function register(service: Service, definition: string): void {
  const before = existsSync(service.file) ? readFileSync(service.file) : undefined;
  mkdirSync(dirname(service.file), { recursive: true });
  writeFileSync(service.file, definition, { mode: 0o644 });
  try {
    service.enable();
  } catch (error) {
    if (before) writeFileSync(service.file, before);
    else rmSync(service.file);
    throw error;
  }
}

export async function uninstallService({ config: configFile }: { config: string }): Promise<number> {
  const service = installedService(configFile);
  if (!service) {
    print(`No service is installed for ${configFile}`);
    return EXIT.ok;
  }
  const running = findProcess(configFile);
  if (running?.startedBy === service.manager) {
    print(`Stopping the agent (process ${running.pid}) once its calls finish.`);
    await stopProcess(running);
  }
  service.stop();
  service.disable(() => rmSync(service.file, { force: true }));
  print(`Removed ${service.file}. To run the agent in the background: ${commandFor(configFile, 'restart')}`);
  return EXIT.ok;
}
