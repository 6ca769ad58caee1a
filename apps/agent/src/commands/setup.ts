import type { Command } from 'commander';
import type { SetupOptions } from '../setup.js';

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description('write ~/.gatehouse/agent.yaml with the key in GATEHOUSE_AGENT_KEY, and restart the agent')
    .option('--url <url>', "the server's address")
    .option('--name <name>', 'what this machine calls the agent')
    .option('--fingerprint <pin>', 'the fingerprint of the server, or "none" to drop the stored one')
    .option('--allow-plain-http', 'accept an http:// address of another machine')
    .option('--ca-file <file>', "the certificate of the server's private CA")
    .option('--no-start', 'only write the settings')
    .action(async (options: SetupOptions) =>
      process.exit(await (await import('../setup.js')).setup(options)),
    );
}
