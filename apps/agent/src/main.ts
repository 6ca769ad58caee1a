import { Command, Option } from 'commander';
import manifest from '#package' with { type: 'json' };
import { ConfigError, hideKeys } from '#agent/config';
import { addCareCommands, configOption } from './commands/care.js';
import { addPluginCommands } from './commands/plugin.js';
import { addSetupCommand } from './commands/setup.js';
import { addTypesCommand } from './commands/types.js';
import { EXIT } from './exit-codes.js';
import { type Starter, STARTERS } from './run-record.js';
import { start } from './start.js';
import { printError } from './terminal.js';

const program = new Command('gatehouse-agent')
  .description("Offers this machine's tools to a Gatehouse server. It dials out, and opens no port.")
  .version(manifest.version)
  .configureOutput({ outputError: (text, write) => write(hideKeys(text)) })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage));

program
  .command('start')
  .description('connect, and serve calls until stopped')
  .addOption(configOption())
  .addOption(new Option('--started-by <what>').choices(STARTERS).default('foreground').hideHelp())
  .action(async ({ config, startedBy }: { config: string; startedBy: Starter }) =>
    process.exit(await start(config, manifest.version, startedBy)),
  );

addCareCommands(program);
addSetupCommand(program);
addPluginCommands(program);
addTypesCommand(program);

program.parseAsync().catch((error: unknown) => {
  printError(error instanceof Error ? error.message : String(error));
  process.exit(error instanceof ConfigError ? EXIT.usage : EXIT.failed);
});
