import { resolve } from 'node:path';
import type { Command } from 'commander';
import { DEFAULT_CONFIG_FILE } from '#agent/config';

const actions = (): Promise<typeof import('./plugin-actions.js')> => import('./plugin-actions.js');

interface Options {
  config: string;
}

export function addPluginCommands(program: Command): void {
  const plugin = program.command('plugin').description('write, pack and install plugins');
  const withConfig = (usage: string): Command =>
    plugin.command(usage).option('-c, --config <file>', 'the settings', DEFAULT_CONFIG_FILE);

  plugin
    .command('init <folder>')
    .description('start a plugin that works as it is')
    .option('--name <name>', "its name (default: the folder's)")
    .option('--python', 'write it in Python, not TypeScript')
    .action(async (folder: string, options: { name?: string; python?: boolean }) =>
      (await actions()).init(folder, options),
    );

  plugin
    .command('pack [folder]')
    .description("check a plugin's code against its manifest, and make its .mst file")
    .option('-o, --output <file>', 'the file to write (default: <name>.mst here)')
    .option('--python <program>', 'the interpreter for a Python plugin')
    .action(async (folder: string | undefined, options: { output?: string; python?: string }) =>
      (await actions()).pack(folder ?? '.', options),
    );

  withConfig('install <plugin>')
    .description('add or upgrade a .mst file, or a plugin that comes with the agent, such as github')
    .option('--set <name=value>', 'give a setting; an empty value removes it (repeatable)', collect)
    .option('--python <program>', 'the interpreter for a Python plugin')
    .action(async (given: string, { config, ...options }: Options & { set?: string[]; python?: string }) =>
      (await actions()).install(resolve(config), given, options),
    );

  withConfig('list')
    .description('show the installed plugins')
    .option('--json', 'print JSON')
    .action(async ({ config, json }: Options & { json?: boolean }) =>
      (await actions()).list(resolve(config), json),
    );

  withConfig('remove <name>')
    .description('take a plugin out of the settings')
    .action(async (name: string, { config }: Options) => (await actions()).remove(resolve(config), name));
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
