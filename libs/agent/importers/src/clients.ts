import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '#agent/access';
import { type Fields, fieldsOf, listOf, readDocument } from './documents.js';

export interface Surroundings {
  home: string;
  /** The folder whose project files are read. */
  project: string;
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

/** Servers by name, as one scope of a client holds them. */
export interface Group {
  servers: unknown;
  project?: string;
  /** For a client that keeps this apart from the server's own entry. */
  isOff?: (name: string) => boolean;
}

export interface Place {
  file: string;
  groups(document: Fields): Group[];
}

export interface Client {
  title: string;
  /** `none`: all text is literal. `braces`: `${X}`. `shell`: also `$X`. `editor`: `${env:X}`, `${userHome}` and the like. */
  variables: 'none' | 'braces' | 'shell' | 'editor';
  /** Of its `timeout` field. */
  timeoutUnit?: 'ms';
  /** The scope that wins in the client comes first. */
  places(surroundings: Surroundings): Place[];
}

const under = (key: string, file: string, project?: string): Place => ({
  file,
  groups: (document) => [{ servers: document[key], project }],
});

function applicationFolder({ home, platform, env }: Surroundings): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support');
  return env['XDG_CONFIG_HOME'] || join(home, '.config');
}

/** From the home folder, a project's file is the user's own. */
function bothScopes(key: string, userFile: string, project: string, inProject: string): Place[] {
  const projectFile = join(project, inProject);
  return [...(projectFile === userFile ? [] : [under(key, projectFile, project)]), under(key, userFile)];
}

function claudeCode({ home, project, env }: Surroundings): Place[] {
  const file = join(env['CLAUDE_CONFIG_DIR'] || home, '.claude.json');
  let local: Fields = {};
  const isOff = (name: string): boolean =>
    ['disabledMcpServers', 'disabledMcpjsonServers'].some((key) => listOf(local[key]).includes(name));
  let user: unknown;
  return [
    {
      file,
      groups(document) {
        local = fieldsOf(fieldsOf(document['projects'])[project]);
        user = document['mcpServers'];
        return [{ servers: local['mcpServers'], project, isOff }];
      },
    },
    {
      file: join(project, '.mcp.json'),
      groups: (document) => [{ servers: document['mcpServers'], project, isOff }],
    },
    { file, groups: () => [{ servers: user, isOff }] },
  ];
}

function vsCode(surroundings: Surroundings): Place[] {
  const { home, project } = surroundings;
  const users = [
    ...['Code', 'Code - Insiders', 'VSCodium'].map((name) =>
      join(applicationFolder(surroundings), name, 'User'),
    ),
    join(home, '.vscode-server/data/User'),
  ];
  const profilesOf = (user: string): string[] =>
    (attempt(() => readdirSync(join(user, 'profiles'))) ?? []).sort().map((id) => join(user, 'profiles', id));
  return [
    under('servers', join(project, '.vscode/mcp.json'), project),
    ...users.flatMap((user): Place[] => [
      ...[user, ...profilesOf(user)].map((folder) => under('servers', join(folder, 'mcp.json'))),
      // Where they were kept before mcp.json.
      {
        file: join(user, 'settings.json'),
        groups: (document) => [{ servers: fieldsOf(document['mcp'])['servers'] }],
      },
    ]),
  ];
}

function gemini({ home, project, env }: Surroundings): Place[] {
  const folder = join(env['GEMINI_CLI_HOME'] || home, '.gemini');
  const places = bothScopes('mcpServers', join(folder, 'settings.json'), project, '.gemini/settings.json');
  return places.map((place) => ({
    file: place.file,
    groups(document) {
      const { allowed, excluded } = fieldsOf(document['mcp']);
      const switches = readDocument(join(folder, 'mcp-server-enablement.json'));
      const isOff = (name: string): boolean =>
        listOf(excluded).includes(name) ||
        (Array.isArray(allowed) && !allowed.includes(name)) ||
        fieldsOf(switches?.[name.trim().toLowerCase()])['enabled'] === false;
      return place.groups(document).map((group) => ({ ...group, isOff }));
    },
  }));
}

const clients = {
  'claude-desktop': {
    title: 'Claude Desktop',
    variables: 'none',
    places: (around) => [
      under('mcpServers', join(applicationFolder(around), 'Claude/claude_desktop_config.json')),
    ],
  },
  'claude-code': { title: 'Claude Code', variables: 'braces', timeoutUnit: 'ms', places: claudeCode },
  cursor: {
    title: 'Cursor',
    variables: 'editor',
    places: ({ home, project }) =>
      bothScopes('mcpServers', join(home, '.cursor/mcp.json'), project, '.cursor/mcp.json'),
  },
  vscode: { title: 'VS Code', variables: 'editor', places: vsCode },
  codex: {
    title: 'Codex',
    variables: 'none',
    places: ({ home, project, env }) =>
      bothScopes(
        'mcp_servers',
        join(env['CODEX_HOME'] || join(home, '.codex'), 'config.toml'),
        project,
        '.codex/config.toml',
      ),
  },
  gemini: { title: 'Gemini CLI', variables: 'shell', timeoutUnit: 'ms', places: gemini },
  hermes: {
    title: 'Hermes',
    variables: 'editor',
    places: ({ home, env }) => [
      under('mcp_servers', join(env['HERMES_HOME'] || join(home, '.hermes'), 'config.yaml')),
    ],
  },
} satisfies Record<string, Client>;

export type ClientId = keyof typeof clients;
export const CLIENTS: Record<ClientId, Client> = clients;
