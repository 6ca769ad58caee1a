import { Command } from 'commander';
import manifest from '#package' with { type: 'json' };
import { addAgentCommands } from './commands/agents.js';
import { addAuditCommands } from './commands/audit.js';
import { addBindingCommands } from './commands/bindings.js';
import { addBotCommands } from './commands/bots.js';
import { addCredentialCommands } from './commands/credentials.js';
import { addLoginCommands } from './commands/login.js';
import { addMemberCommands } from './commands/members.js';
import { examples } from './commands/options.js';
import { addResourceCommands } from './commands/resources.js';
import { addServerCommands } from './commands/server.js';
import { addTokenCommands } from './commands/tokens.js';
import { addWorkspaceCommands } from './commands/workspaces.js';
import { DEFAULT_URL } from './api/settings.js';
import { exitCodeHelp } from './failure.js';
import { isJson, useJson } from './terminal/output.js';

/** Every command takes `--json`, before or after its name. */
class GatehouseCommand extends Command {
  constructor(name?: string) {
    super(name);
    this.option('--json', 'print results and errors as JSON');
  }

  override createCommand(name?: string): Command {
    return new GatehouseCommand(name);
  }
}

const SETTINGS_HELP = `
Settings:
  GATEHOUSE_URL    the server (default: that of "gatehouse login", else ${DEFAULT_URL})
  GATEHOUSE_TOKEN  an API token (default: that of "gatehouse login")`;

export function createProgram(): Command {
  const program = new GatehouseCommand('gatehouse')
    .description('Lets AI bots use tools on private machines, with every call checked and recorded.')
    .version(manifest.version)
    // Otherwise `--search --version` would be taken for a request for the version.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: () => undefined,
      writeErr: (help) => isJson() || process.stderr.write(`${help}\n`),
    })
    .hook('preAction', (_program, command) => useJson(command.optsWithGlobals()['json'] === true))
    .addHelpText(
      'after',
      examples(
        'login https://gatehouse.example.com',
        'agents create my-laptop',
        'bots create reviewer',
        "bindings create reviewer my-laptop --tool read_file --path '/srv/app/*'",
        'audit tail --bot reviewer',
      ),
    )
    .addHelpText('after', SETTINGS_HELP)
    .addHelpText('after', exitCodeHelp);

  program.commandsGroup("On the server's machine:");
  addServerCommands(program);
  program.commandsGroup('Your account:');
  addLoginCommands(program);
  program.commandsGroup('Your workspace:');
  addAgentCommands(program);
  addResourceCommands(program);
  addBotCommands(program);
  addBindingCommands(program);
  addCredentialCommands(program);
  addAuditCommands(program);
  addMemberCommands(program);
  addTokenCommands(program);
  addWorkspaceCommands(program);
  return program;
}
