import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_CONFIG_FILE } from '#agent/config';
import { exit } from '../terminal.js';

type Action<Options> = (options: Options) => number | Promise<number>;

export function configOption(): Option {
  return new Option('-c, --config <file>', 'the settings')
    .default(DEFAULT_CONFIG_FILE)
    .argParser((file) => resolve(file));
}

/** A command's code is loaded only when it is run, so that a running agent holds none of it. */
function lazily<Options>(load: () => Promise<Action<Options>>): (options: Options) => Promise<void> {
  return async (options) => exit(await (await load())(options));
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function addCareCommands(program: Command): void {
  const add = (name: string, description: string, parent = program): Command =>
    parent.command(name).description(description).addOption(configOption());

  add('status', 'show whether the agent runs, its link and its sources')
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./status.js')).status));

  add('stop', 'stop the agent once its running calls finish')
    .option('--now', 'cut the running calls off')
    .action(lazily(async () => (await import('./stop.js')).stop));

  add('restart', 'start or restart the agent: as its service if it has one, else in the background').action(
    lazily(async () => (await import('./stop.js')).restart),
  );

  add('logs', "show the end of the agent's log")
    .option('-n, --lines <count>', 'how many lines', wholeNumber, 50)
    .option('-f, --follow', 'go on showing new lines')
    .option('--json', 'print a JSON object for each line')
    .action(lazily(async () => (await import('./logs.js')).logs));

  add('doctor', 'check the settings, the way to the server, the key and each source')
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./doctor.js')).doctor));

  add('import', 'preview the MCP servers of other programs on this machine, and add them with --apply')
    .option(
      '--from <clients...>',
      'claude-desktop, claude-code, cursor, vscode, codex, gemini or hermes (default: all)',
    )
    .option('--only <names...>', 'just these servers')
    .option('--as <name>', 'another name for the one server')
    .option('--project <folder>', "where to look for a project's own servers (default: here)")
    .option('--apply', 'write to the settings')
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./import.js')).importServers));

  const service = program.command('service').description('run the agent under systemd or launchd');
  add('install', 'install the service and start it, in place of an agent that is running', service)
    .option(
      '--save-env',
      "copy the variables that the agent needs from this shell to the settings' .env file",
    )
    .option('--print', 'only print the unit or property list')
    .action(lazily(async () => (await import('./service.js')).installService));
  add('uninstall', 'stop the service and remove it', service).action(
    lazily(async () => (await import('./service.js')).uninstallService),
  );
}
