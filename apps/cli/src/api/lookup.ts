import {
  MAX_PAGE_SIZE,
  type Agent,
  type ApiToken,
  type Binding,
  type Bot,
  type Credential,
  type Invitation,
  type Member,
  type Resource,
  type SearchQuery,
} from '#common/contracts';
import { CliError } from '../failure.js';
import { collect } from '../terminal/output.js';
import type { Client } from './connect.js';

export const LARGE_PAGES = { limit: MAX_PAGE_SIZE };

interface Kind<Item> {
  noun: string;
  /** The command that lists them. */
  listedBy: string;
  names: (item: Item) => string[];
  /** What tells two of the same name apart. */
  detail?: (item: Item) => string;
}

export function isId(reference: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(reference);
}

export function findAgent(client: Client, reference: string): Promise<Agent> {
  const agents = client.all('listAgents', { query: searchFor(reference) });
  return find(agents, reference, { noun: 'agent', listedBy: 'agents list', names: ({ name }) => [name] });
}

export function findBot(client: Client, reference: string): Promise<Bot> {
  const bots = client.all('listBots', { query: searchFor(reference) });
  return find(bots, reference, { noun: 'bot', listedBy: 'bots list', names: ({ name }) => [name] });
}

export function findResource(client: Client, reference: string): Promise<Resource> {
  return find(client.all('listResources', { query: searchFor(reference) }), reference, {
    noun: 'resource',
    listedBy: 'resources list',
    names: resourceNames,
    detail: ({ status }) => status,
  });
}

export function findBinding(client: Client, bot: Bot, reference: string): Promise<Binding> {
  return find(client.all('listBindings', { params: { id: bot.id }, query: LARGE_PAGES }), reference, {
    noun: 'binding',
    listedBy: 'bindings list BOT',
    names: ({ resource }) => [resource.id, ...resourceNames(resource)],
    detail: ({ prefix }) => `prefix "${prefix}"`,
  });
}

export function findCredential(client: Client, reference: string): Promise<Credential> {
  // With no search, so that a secret given here by mistake does not end up in a URL.
  return find(client.all('listCredentials', { query: LARGE_PAGES }), reference, {
    noun: 'credential',
    listedBy: 'credentials list',
    names: ({ name }) => [name],
  });
}

export function findMember(client: Client, reference: string): Promise<Member> {
  const members = client.all('listMembers', { query: LARGE_PAGES });
  return find(members, reference, {
    noun: 'member',
    listedBy: 'members list',
    names: ({ email }) => [email],
  });
}

export function findInvitation(client: Client, reference: string): Promise<Invitation> {
  return find(client.all('listInvitations', { query: LARGE_PAGES }), reference, {
    noun: 'invitation',
    listedBy: 'members invitations',
    names: ({ email }) => [email],
    detail: ({ role }) => role,
  });
}

export function findToken(client: Client, reference: string): Promise<ApiToken> {
  return find(client.all('listTokens', { query: LARGE_PAGES }), reference, {
    noun: 'token',
    listedBy: 'tokens list',
    names: ({ name }) => [name],
    detail: ({ email, maskedToken }) => `${email}, ${maskedToken}`,
  });
}

/** An agent's name is short for its own resource, `[name] agent`. */
function resourceNames({ name, type, source }: Resource): string[] {
  return type === 'agent' ? [name, source.replace(/^agent:/, '')] : [name];
}

function searchFor(reference: string): SearchQuery {
  const q = reference.trim().normalize();
  return q === '' || isId(q) ? LARGE_PAGES : { ...LARGE_PAGES, q };
}

/** An id wins over a name, and an exact name over one in another letter case. Part of a name is never enough. */
async function find<Item extends { id: string }>(
  source: AsyncIterable<Item> | Iterable<Item>,
  reference: string,
  { noun, listedBy, names, detail }: Kind<Item>,
): Promise<Item> {
  const items = await collect(source);
  const fold = (text: string): string => text.trim().normalize().toLowerCase();
  const wanted = fold(reference);
  const tests: ((item: Item) => boolean)[] = [
    (item) => item.id === wanted,
    (item) => names(item).includes(reference),
    (item) => names(item).map(fold).includes(wanted),
  ];
  for (const test of tests) {
    const matches = items.filter(test);
    if (matches.length > 1) {
      const choices = matches
        .map((item) => `${item.id} (${detail?.(item) ?? names(item).join()})`)
        .join(', ');
      throw new CliError(
        'INVALID_PARAM',
        `More than one ${noun} matches "${reference}". Use an id: ${choices}.`,
      );
    }
    if (matches[0]) return matches[0];
  }
  throw new CliError('NOT_FOUND', `No ${noun} matches "${reference}". See "gatehouse ${listedBy}".`);
}
