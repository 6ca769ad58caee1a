import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { backupOf, ConfigError, parseConfig, readText, rewriteConfig, variablesIn } from '#agent/config';
import {
  addServers,
  type Candidate,
  type ClientId,
  CLIENTS,
  masked,
  planImport,
  type Server,
} from '#agent/importers';
import { envFileOf, shellWord } from '../agent-files.js';
import { readEnvFile } from '../env-file.js';
import { EXIT } from '../exit-codes.js';
import { print, printError, printJson, printUnder } from '../terminal.js';

export interface ImportOptions {
  config: string;
  from?: string[];
  only?: string[];
  as?: string;
  project?: string;
  apply?: boolean;
  json?: boolean;
}

const MARKS = { add: '+', present: '=', clash: '!', unfit: '!' };

export function importServers({
  config: file,
  from,
  only = [],
  as,
  project = '.',
  apply,
  json,
}: ImportOptions): number {
  const known = Object.keys(CLIENTS);
  const unknown = from?.find((client) => !known.includes(client));
  if (unknown !== undefined) throw new ConfigError(`--from takes ${known.join(', ')}, and not "${unknown}".`);
  if (as !== undefined && only.length !== 1) throw new ConfigError('--as needs --only, with one name.');

  const before = readText(file);
  const around = { home: homedir(), project: resolve(project), platform: process.platform, env: process.env };
  const selection = { clients: [...new Set(from ?? known)] as ClientId[], only, as };
  const { candidates, problems } = planImport(parseConfig(file, before), around, selection);
  for (const name of only)
    if (!candidates.some((found) => found.name === (as ?? name)))
      problems.push(`No server named "${name}" was found.`);
  const added = new Map(
    candidates.flatMap(({ outcome, name, server }) => (outcome === 'add' && server ? [[name, server]] : [])),
  );
  const after = added.size > 0 ? addServers(file, before, added) : before;
  const isWritten = apply === true && added.size > 0;
  if (isWritten) rewriteConfig(file, before, after);

  const shown = candidates.map((found) => ({ ...found, server: found.server && masked(found.server) }));
  const variables = variablesToSet(file, [...added.values()]);
  if (json) printJson({ written: isWritten, servers: shown, variables, problems });
  else {
    describe(shown);
    for (const problem of problems) printError(`Skipped: ${problem}`);
    if (variables.length > 0)
      print(
        `The agent needs ${variables.join(', ')} in its environment, or as NAME=value lines in ${envFileOf(file)}`,
      );
    const count = `${added.size} ${added.size === 1 ? 'server' : 'servers'}`;
    if (isWritten)
      print(
        `Added ${count} to ${file}. The previous version is ${backupOf(file)}. No bot gets a server until it is bound to it.`,
      );
    else if (added.size > 0)
      print(`Nothing was written. To add ${count} (+) to ${file}, repeat this with --apply.`);
    else
      print(
        candidates.length > 0
          ? 'There is nothing to add.'
          : "No MCP servers were found. For a project's own, run this in its folder.",
      );
  }
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}

function variablesToSet(file: string, servers: Server[]): string[] {
  const given = readEnvFile(file);
  const used = variablesIn(JSON.stringify(servers.filter(({ enabled }) => enabled !== false)));
  return [
    ...new Set(
      used.filter(({ name, hasFallback }) => !hasFallback && !(name in given)).map(({ name }) => name),
    ),
  ];
}

function describe(candidates: Candidate[]): void {
  let heading = '';
  for (const { client, file, name, outcome, server, notes } of candidates) {
    const place = `${CLIENTS[client].title}: ${file}`;
    if (place !== heading) print((heading = place));
    const { command = '', args = [], url, ...rest } = server ?? {};
    print(
      `  ${MARKS[outcome]} ${name}${server ? `: ${url ?? [command, ...args.map(quoted)].join(' ')}` : ''}`,
    );
    if (outcome === 'add')
      for (const [field, value] of Object.entries(rest)) print(`      ${field}: ${JSON.stringify(value)}`);
    for (const note of notes) printUnder('      ', note);
  }
  if (heading) print('');
}

const quoted = (word: string): string => (/^\S+$/.test(word) ? word : shellWord(word));
