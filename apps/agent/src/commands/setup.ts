import type { Command } from 'commander';
import { setup, type SetupOptions } from '../setup.js';

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description('write ~/.gatehouse/agent.yaml with the key in GATEHOUSE_AGENT_KEY, and restart the agent')
    .option('--url <url>', "the server's address")
    .option('--ca-file <file>', "the certificate of the server's private CA")
    .option('--no-start', 'only write the settings')
    .action(async (options: SetupOptions) => process.exit(await setup(options)));
}
