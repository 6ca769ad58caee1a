import { isDeepStrictEqual } from 'node:util';
import type { AgentConfig } from '#agent/config';
import { type ClientId, CLIENTS, type Group, type Surroundings } from './clients.js';
import { Converter, type Server } from './convert.js';
import { type Fields, isFields, readDocument } from './documents.js';
import { Unfit } from './variables.js';

export type { Server };

export interface Candidate {
  client: ClientId;
  file: string;
  name: string;
  outcome: 'add' | 'present' | 'clash' | 'unfit';
  server?: Server;
  notes: string[];
}

export interface ImportPlan {
  candidates: Candidate[];
  /** Files that could not be read, each with its cause. */
  problems: string[];
}

export interface Selection {
  clients: readonly ClientId[];
  /** Names of servers. None means all. */
  only: readonly string[];
  /** Another name for what is selected. */
  as?: string;
}

/** Reads the clients' files, and says what would become of each server. Writes nothing, and runs nothing. */
export function planImport(
  config: AgentConfig,
  around: Surroundings,
  { clients, only, as }: Selection,
): ImportPlan {
  const candidates: Candidate[] = [];
  const problems = new Set<string>();
  for (const client of clients)
    for (const place of CLIENTS[client].places(around)) {
      const { file } = place;
      try {
        const document = readDocument(file);
        for (const group of document ? place.groups(document) : []) {
          if (!group.servers || group.servers === 'null') continue;
          if (!isFields(group.servers)) throw new Error(`${file} does not hold its servers by name.`);
          for (const [name, written] of Object.entries(group.servers))
            if (only.length === 0 || only.includes(name.trim()))
              candidates.push({
                file,
                ...candidateOf({ client, name, written, group }, around, config),
                ...(as && { name: as }),
              });
        }
      } catch (error) {
        problems.add((error as Error).message);
      }
    }
  const taken = new Map(pickSections(config).flatMap((value) => serversIn(value)));
  for (const candidate of candidates) settle(candidate, taken);
  return { candidates, problems: [...problems] };
}

const pickSections = ({ sections }: AgentConfig): unknown[] => [
  sections.mcp_servers.value,
  sections.mcpServers.value,
];

function candidateOf(
  { client, name, written, group }: { client: ClientId; name: string; written: unknown; group: Group },
  { home }: Surroundings,
  config: AgentConfig,
): Omit<Candidate, 'file'> {
  const notes = new Set<string>();
  const context = {
    dialect: CLIENTS[client].variables,
    home,
    project: group.project,
    note: (text: string): void => void notes.add(text),
  };
  try {
    if (!isFields(written)) throw new Unfit('it holds no settings.');
    const server = new Converter(written, CLIENTS[client], context).convert(group.isOff?.(name) ?? false);
    if (isGatehouse(server, config.platformUrl))
      throw new Unfit(
        'it points at Gatehouse itself, so its calls would go round in a circle and lend one bot the rights of another.',
      );
    return { client, name: name.trim(), outcome: 'add', server, notes: [...notes] };
  } catch (error) {
    if (!(error instanceof Unfit)) throw error;
    return { client, name: name.trim(), outcome: 'unfit', notes: [`Left out: ${error.message}`] };
  }
}

function isGatehouse(server: Server, platformUrl: string): boolean {
  const spelled = (text: string): string =>
    text.toLowerCase().replace(/\/\/(?:127\.0\.0\.1|\[::1\])/g, '//localhost');
  const text = spelled(JSON.stringify(server));
  const [, ...afterOwn] = text.split(spelled(`${platformUrl}/mcp`));
  return /\bbk_[0-9a-f]{48}/.test(text) || afterOwn.some((rest) => /^\/?["?\s]/.test(rest));
}

/** The named servers in a section: in a list, in a map, or in a block that was pasted with its wrapper. */
export function serversIn(value: unknown, key?: string): [string, Fields][] {
  if (Array.isArray(value)) return value.flatMap((item) => serversIn(item));
  if (!isFields(value)) return [];
  const isHolder = Object.values(value).every((field) => typeof field !== 'string' || field === '');
  if (isHolder) return Object.entries(value).flatMap(([name, item]) => serversIn(item, name));
  return [[(key ?? (typeof value['name'] === 'string' ? value['name'] : '')).trim(), value]];
}

const runsTheSame = (a: Fields, b: Fields, fields: string[]): boolean =>
  fields.every((field) => isDeepStrictEqual(a[field], b[field]));

/** What the owner already has is never changed. */
function settle(candidate: Candidate, taken: Map<string, Fields>): void {
  if (!candidate.server) return;
  const { name } = candidate;
  const server: Fields = { ...candidate.server };
  const namesake = taken.get(name);
  const twin = [...taken].find(([, other]) =>
    runsTheSame(server, other, ['command', 'args', 'url', 'env', 'env_file', 'headers', 'cwd']),
  );
  const decide = (outcome: Candidate['outcome'], note: string): void =>
    void Object.assign(candidate, { outcome, notes: [note] });
  if (twin) decide('present', twin[0] === name ? 'Already there.' : `Already there, as "${twin[0]}".`);
  else if (namesake && runsTheSame(server, namesake, ['command', 'args', 'url']))
    decide('present', 'Already there, with other variables, headers or folder. Those are kept.');
  else if (namesake)
    decide(
      'clash',
      `Left out: another server has this name. To add it too, use --from ${candidate.client} --only and --as.`,
    );
  else if (!/^[^#\p{Cc}]\P{Cc}{0,99}$/u.test(name))
    decide(
      'unfit',
      'Left out: a name has 1 to 100 characters, and does not start with #. Give it another with --only and --as.',
    );
  else taken.set(name, server);
}
