import type { Command } from 'commander';
import type { Confinement, ResourceDetail, ToolDefinition } from '#common/contracts';
import { connect } from '../api/connect.js';
import { findAgent, findResource, LARGE_PAGES } from '../api/lookup.js';
import { fields, table } from '../terminal/layout.js';
import { show, showList } from '../terminal/output.js';
import { confirm, type ConfirmOptions } from '../terminal/prompt.js';
import { examples, searchOption, yesOption, type SearchOptions } from './options.js';

export const RESOURCE_ARGUMENT = [
  '<resource>',
  "a name or id; an agent's name stands for its built-in tools",
] as const;

const SHELL_WORDS: Record<Confinement, string> = {
  confined: 'confined',
  unavailable: 'not confined: the machine cannot do it',
  waived: "not confined: the machine's owner turned that off",
};

export function addResourceCommands(program: Command): void {
  const resources = program
    .command('resources')
    .description('Groups of tools, which appear when an agent connects')
    .addHelpText('after', examples('resources list --agent my-laptop', 'resources show my-laptop'));

  resources
    .command('list')
    .description('List resources')
    .option('--agent <agent>', 'only those of this agent')
    .addOption(searchOption())
    .action(async ({ agent, search }: SearchOptions & { agent?: string }) => {
      const client = connect();
      const agentId = agent === undefined ? undefined : (await findAgent(client, agent)).id;
      await showList(
        client.all('listResources', { query: { ...LARGE_PAGES, q: search, agentId } }),
        {
          NAME: (resource) => resource.name,
          TYPE: (resource) => resource.type,
          STATUS: (resource) => resource.status,
          TOOLS: (resource) => resource.toolCount,
          ID: (resource) => resource.id,
          FAILURE: (resource) => resource.failure?.split(/ Its last output:|\r?\n/, 1)[0],
        },
        search ? 'No resources match.' : 'No resources yet. They appear when an agent connects.',
      );
    });

  resources
    .command('show')
    .description('Show a resource and its tools')
    .argument(...RESOURCE_ARGUMENT)
    .action(async (reference: string) => {
      const client = connect();
      const { id } = await findResource(client, reference);
      const resource = await client.call('getResource', { params: { id } });
      show(resource, describe(resource));
    });

  resources
    .command('delete')
    .description('Delete a disconnected resource and its bindings')
    .argument(...RESOURCE_ARGUMENT)
    .addOption(yesOption())
    .action(async (reference: string, options: ConfirmOptions) => {
      const client = connect();
      const { id, name } = await findResource(client, reference);
      await confirm(`Delete the resource "${name}" and its bindings?`, options);
      await client.call('deleteResource', { params: { id } });
      show({ id, deleted: true }, [`Deleted the resource "${name}".`]);
    });
}

function describe(resource: ResourceDetail): string[] {
  return [
    ...fields({
      Name: resource.name,
      ID: resource.id,
      Type: resource.type,
      Source: resource.source,
      Status: resource.status,
      Failure: resource.failure?.split(/\r?\n/),
      'Can limit': resource.dimensions.join(', '),
      Dimensions: resource.hints.map(
        ({ dimension, description, example }) =>
          `${dimension}: ${description}${example ? ` (such as ${example})` : ''}`,
      ),
      Credentials: resource.credentials.map(
        ({ name, description, required }) => `${name}${required ? '' : ' (optional)'}: ${description}`,
      ),
      Shell: resource.confinement && SHELL_WORDS[resource.confinement],
      'Skipped tools': resource.skippedTools.flatMap(({ name, reason }) =>
        `${name}: ${reason}`.split(/\r?\n/),
      ),
    }),
    '',
    ...table(resource.tools, { TOOL: (tool) => tool.name, DESCRIPTION: firstSentence }),
  ];
}

function firstSentence({ description }: ToolDefinition): string | undefined {
  return description?.trim().split(/(?<=\.)\s|\r?\n/, 1)[0];
}
