import { basename } from 'node:path';
import type { Client } from './clients.js';

/** Why a server cannot be carried over. */
export class Unfit extends Error {}

export interface Context {
  dialect: Client['variables'];
  home: string;
  project: string | undefined;
  note(text: string): void;
}

const AGENT_REFERENCE = /\$\{(?:env:)?[A-Za-z_]\w*(?::-[^}]*)?\}/g;

export const literal = (text: string): string =>
  text.replace(AGENT_REFERENCE, (reference) => `$${reference}`);

/** Rewrites a client's text so that the agent makes the same of it. `own` are the names in the server's `env`. */
export function translate(text: string, context: Context, own: readonly string[] = []): string {
  switch (context.dialect) {
    case 'none':
      return literal(text);
    case 'braces':
      return text;
    case 'shell':
      return text.replace(/\$([A-Z_][A-Z\d_]*)\b/g, (_, name: string) => `\${${name}}`);
    case 'editor':
      // A bridge such as mcp-remote expands the server's own variables itself.
      return text.replace(/\$\{([^}]*)\}/g, (whole, name: string) =>
        own.includes(name) ? literal(whole) : fromEditor(name, context),
      );
  }
}

function fromEditor(name: string, context: Context): string {
  const { home, project } = context;
  if (name === 'userHome') return literal(home);
  if (name === '/' || name === 'pathSeparator') return '/';
  if (/^workspace(?:Root|Folder|FolderBasename)$/.test(name)) {
    if (!project)
      throw new Unfit(
        `it uses \${${name}}, and belongs to no project. Add it by hand, with the folder that you mean.`,
      );
    return literal(name.endsWith('Basename') ? basename(project) : project);
  }
  if (name.startsWith('input:')) {
    const variable = `INPUT_${name.slice('input:'.length).replace(/\W/g, '_').toUpperCase()}`;
    context.note(
      `VS Code asks for \${${name}} and keeps the answer to itself, so it becomes \${${variable}}.`,
    );
    return `\${${variable}}`;
  }
  if (!/^(?:env:)?[A-Za-z_]\w*(?::-.*)?$/.test(name))
    throw new Unfit(`only the editor can work out \${${name.slice(0, 60)}}.`);
  return `\${${name.replace(/^env:/, '')}}`;
}
