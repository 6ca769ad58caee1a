import type { Command } from 'commander';
import type { Binding, BindingDraft, Bot } from '#common/contracts';
import { connect, type Client } from '../api/connect.js';
import { findBinding, findBot, findCredential, findResource, LARGE_PAGES } from '../api/lookup.js';
import { CliError } from '../failure.js';
import { fields } from '../terminal/layout.js';
import { collect, note, show } from '../terminal/output.js';
import { confirm, willAsk, type ConfirmOptions } from '../terminal/prompt.js';
import {
  addLimitOptions,
  changeLimits,
  describeLimits,
  readLimitChanges,
  type LimitOptions,
} from './limits.js';
import { append, examples, splitPair, yesOption } from './options.js';
import { RESOURCE_ARGUMENT } from './resources.js';

interface BindingOptions extends LimitOptions, ConfirmOptions {
  prefix?: string;
  credential?: string[];
}

const BOT_ARGUMENT = ['<bot>', 'a name or id'] as const;
const BINDING_ARGUMENT = ['<binding>', 'its id, or its resource'] as const;
const PREFIX_OPTION = ['--prefix <prefix>', "the bot sees <prefix>_<tool>; '' for no prefix"] as const;
const CREDENTIAL_OPTION = [
  '--credential <name=credential>',
  "choose a stored credential for the resource's <name>; nothing after = for none",
  append,
] as const;

const CREATE_EXAMPLES = [
  "bindings create reviewer my-laptop --tool read_file --tool 'list_*' --path '/srv/app/*'",
  "bindings create builder my-laptop --path '~/code/*' --command 'git *' --command 'npm test'",
  "bindings create triager '[my-laptop] Plugin: github' --allow 'repos=acme/*' --credential token=github-ci",
];
const UPDATE_EXAMPLES = [
  'bindings update builder my-laptop --none commands',
  'bindings update reviewer my-laptop --unrestricted tools',
];

export function addBindingCommands(program: Command): void {
  const bindings = program
    .command('bindings')
    .description('What each bot may use, and within which limits')
    .addHelpText('after', examples(...CREATE_EXAMPLES, ...UPDATE_EXAMPLES));

  bindings
    .command('list')
    .description("List a bot's bindings, or those of every bot")
    .argument('[bot]', 'a name or id')
    .action(list);

  addLimitOptions(bindings.command('create'))
    .summary('Let a bot use a resource')
    .description('Let a bot use a resource. A dimension that you leave out is unrestricted.')
    .argument(...BOT_ARGUMENT)
    .argument(...RESOURCE_ARGUMENT)
    .option(...PREFIX_OPTION)
    .option(...CREDENTIAL_OPTION)
    .addOption(yesOption())
    .addHelpText('after', examples(...CREATE_EXAMPLES))
    .action(create);

  addLimitOptions(bindings.command('update'))
    .summary("Change a binding's limits")
    .description('Replace the list of each dimension that you mention. The others stay as they are.')
    .argument(...BOT_ARGUMENT)
    .argument(...BINDING_ARGUMENT)
    .option(...PREFIX_OPTION)
    .option(...CREDENTIAL_OPTION)
    .addOption(yesOption())
    .addHelpText('after', examples(...UPDATE_EXAMPLES))
    .action(update);

  bindings
    .command('delete')
    .description('Delete a binding')
    .argument(...BOT_ARGUMENT)
    .argument(...BINDING_ARGUMENT)
    .addOption(yesOption())
    .action(remove);
}

async function list(reference: string | undefined): Promise<void> {
  const client = connect();
  const id = reference === undefined ? undefined : (await findBot(client, reference)).id;
  const query = LARGE_PAGES;
  const items = await collect(
    id ? client.all('listBindings', { params: { id }, query }) : client.all('listAllBindings', { query }),
  );
  show({ items }, items.flatMap((binding) => ['', ...describe(binding, binding.warnings)]).slice(1));
  if (items.length === 0) note('No bindings yet. Add one with "gatehouse bindings create BOT RESOURCE".');
}

async function create(
  botReference: string,
  resourceReference: string,
  options: BindingOptions,
): Promise<void> {
  const changes = readLimitChanges(options);
  const client = connect();
  const bot = await findBot(client, botReference);
  const resource = await findResource(client, resourceReference);
  const credentials = await chooseCredentials(client, {}, options);
  const body = {
    ...changeLimits(resource, {}, changes),
    resourceId: resource.id,
    prefix: options.prefix,
    credentials,
  };
  await confirmUnconfinedShell(client, bot, body, options);
  showSaved(await client.call('createBinding', { params: { id: bot.id }, body }));
}

async function update(botReference: string, reference: string, options: BindingOptions): Promise<void> {
  const changes = readLimitChanges(options);
  if (changes.size === 0 && options.prefix === undefined && !options.credential) {
    throw new CliError('INVALID_PARAM', 'Say what to change. See --help.');
  }
  const client = connect();
  const bot = await findBot(client, botReference);
  const binding = await findBinding(client, bot, reference);
  const credentials = await chooseCredentials(client, binding.credentials, options);
  const change = {
    ...changeLimits(binding.resource, binding.limits, changes),
    prefix: options.prefix,
    credentials,
  };
  await confirmUnconfinedShell(
    client,
    bot,
    { ...change, resourceId: binding.resourceId, bindingId: binding.id },
    options,
  );
  const body = { ...change, version: binding.version };
  showSaved(await client.call('changeBinding', { params: { id: bot.id, bindingId: binding.id }, body }));
}

async function remove(botReference: string, reference: string, options: ConfirmOptions): Promise<void> {
  const client = connect();
  const bot = await findBot(client, botReference);
  const { id, resource } = await findBinding(client, bot, reference);
  const binding = `the binding of "${bot.name}" to "${resource.name}"`;
  await confirm(`Delete ${binding}?`, options);
  await client.call('deleteBinding', { params: { id: bot.id, bindingId: id } });
  show({ id, deleted: true }, [`Deleted ${binding}.`]);
}

async function chooseCredentials(
  client: Client,
  current: Binding['credentials'],
  options: BindingOptions,
): Promise<Binding['credentials']> {
  const chosen = new Map(Object.entries(current));
  for (const text of options.credential ?? []) {
    const [name, reference] = splitPair(text, '--credential NAME=CREDENTIAL');
    if (reference.trim() === '') chosen.delete(name);
    else chosen.set(name, (await findCredential(client, reference)).id);
  }
  return Object.fromEntries(chosen);
}

async function confirmUnconfinedShell(
  client: Client,
  bot: Bot,
  draft: BindingDraft,
  options: ConfirmOptions,
): Promise<void> {
  if (!willAsk(options)) return;
  const preview = await client.call('previewBinding', { params: { id: bot.id }, body: draft });
  if (preview.problems.length > 0 || !preview.grantsUnconfinedShell) return;
  await confirm(
    `The commands of "${bot.name}" would have the whole account of the machine's owner. Go on?`,
    options,
  );
}

function showSaved(binding: Binding): void {
  show(binding, describe(binding));
  note(...binding.warnings.map((warning) => `Warning: ${warning}`));
}

/** A pattern may hold spaces and commas, so each gets a line rather than a place in a table's cell. */
function describe(binding: Binding, warnings?: string[]): string[] {
  return fields({
    Bot: binding.botName,
    Resource: `${binding.resource.name} (${binding.resource.status})`,
    Failure: binding.resource.failure?.split(/\r?\n/, 1),
    ID: binding.id,
    Prefix: binding.prefix || '(none)',
    ...describeLimits(binding),
    Credentials: Object.entries(binding.credentials).map(([name, id]) => `${name}=${id}`),
    'Bot sees': binding.toolNames.join(', ') || '(no tools)',
    Warnings: warnings,
  });
}
