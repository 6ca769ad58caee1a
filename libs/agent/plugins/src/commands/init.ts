import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { ConfigError, programFolder } from '#agent/config';
import { FORMAT, MANIFEST_FILE, PLUGIN_NAME } from '../manifest.js';

const manifestOf = (name: string, main: string): string => `format: ${FORMAT}
name: ${name}
version: 0.1.0
description: Greets teams
main: ${main}

# What the machine's owner sets, in agent.yaml.
settings:
  greeting:
    description: The first word of a greeting
    default: Hello

# Secrets that an admin stores on the server and chooses in a binding. Each call brings them.
credentials:
  token:
    description: An API token
    required: false

# What a binding can limit. Each must mark an argument in the code.
dimensions:
  teams:
    description: The teams that may be greeted
    example: support-*
`;

const TYPESCRIPT = `import { arg, tool } from 'gatehouse';

export const greet = tool({
  description: 'Greets a team.',
  parameters: { team: arg.dimension('teams', 'The name of the team') },
  run({ team }, { settings, credentials }) {
    const sender = credentials.token ? 'a member' : 'a guest';
    return \`\${settings.greeting}, \${team}, from \${sender}.\`;
  },
});
`;

const PYTHON = `from typing import Annotated

from gatehouse import Context, Guard, tool


@tool
def greet(team: Annotated[str, Guard("teams")], context: Context) -> str:
    """Greets a team."""
    sender = "a member" if context.credentials.get("token") else "a guest"
    return f"{context.settings['greeting']}, {team}, from {sender}."
`;

/** Writes a plugin that packs and runs as it is, and gives the names of its files. It replaces no file. */
export function initPlugin(folder: string, options: { name?: string; python?: boolean }): string[] {
  const name = (options.name ?? basename(resolve(folder))).trim().toLowerCase();
  if (!PLUGIN_NAME.test(name))
    throw new ConfigError(
      `"${name}" cannot name a plugin. Give --name up to 40 letters, digits, - and _, starting with a letter.`,
    );
  const files: Record<string, string> = options.python
    ? { [MANIFEST_FILE]: manifestOf(name, 'main.py'), 'main.py': PYTHON }
    : {
        [MANIFEST_FILE]: manifestOf(name, 'index.ts'),
        'index.ts': TYPESCRIPT,
        'gatehouse.d.ts': readFileSync(join(programFolder(), 'sdk/gatehouse.d.ts'), 'utf8'),
      };
  const taken = Object.keys(files).find((file) => existsSync(join(folder, file)));
  if (taken) throw new ConfigError(`${join(folder, taken)} exists already. Choose an empty folder.`);
  mkdirSync(folder, { recursive: true });
  for (const [file, content] of Object.entries(files))
    writeFileSync(join(folder, file), content, { flag: 'wx' });
  return Object.keys(files);
}
