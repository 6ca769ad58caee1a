import { resolve } from 'node:path';
import { Command } from 'commander';
import manifest from '#package' with { type: 'json' };
import { ConfigError, DEFAULT_CONFIG_FILE, hideKeys } from '#agent/config';
import { addPluginCommands } from './commands/plugin.js';
import { addSetupCommand } from './commands/setup.js';
import { EXIT } from './exit-codes.js';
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
  .option('-c, --config <file>', 'the settings', DEFAULT_CONFIG_FILE)
  .action(async ({ config }: { config: string }) =>
    process.exit(await start(resolve(config), manifest.version)),
  );

addSetupCommand(program);
addPluginCommands(program);

program.parseAsync().catch((error: unknown) => {
  printError(error instanceof Error ? error.message : String(error));
  process.exit(error instanceof ConfigError ? EXIT.usage : EXIT.failed);
});
