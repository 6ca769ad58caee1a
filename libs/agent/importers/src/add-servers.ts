import { isDeepStrictEqual } from 'node:util';
import { isCollection, isMap, isNode, isScalar, isSeq, stringify, visit } from 'yaml';
import { attempt } from '#agent/access';
import { ConfigError, SettingsFile } from '#agent/config';
import type { Server } from './convert.js';
import { fieldsOf } from './documents.js';
import { serversIn } from './plan.js';

const KEY = 'mcp_servers';
const STYLE = { lineWidth: 0, blockQuote: false, aliasDuplicateObjects: false } as const;

/** Gives agent.yaml's text with these servers after those that it has, as a list or a map like them. */
export function addServers(name: string, text: string, servers: Map<string, Server>): string {
  const file = new SettingsFile(name, text);
  const { document } = file;
  const section = document.get(KEY, true);
  const items = [...servers].map(([key, server]) => ({ name: key, ...server }));
  const byName = Object.fromEntries(servers);
  const inPlace = withLines(file, stringify(isSeq(section) ? items : byName, STYLE));

  // The file's schema has no scalars but text.
  const asText = (_: unknown, value: unknown): unknown =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  const nodeOf = (value: unknown): unknown => {
    const node = document.createNode(value, asText);
    // Unquoted, an empty text would vanish from a list in brackets.
    visit(node, {
      Scalar(_, scalar) {
        if (scalar.value === '') scalar.type = 'QUOTE_DOUBLE';
      },
    });
    return node;
  };
  if (isSeq(section)) for (const item of items) section.add(nodeOf(item));
  else if (isMap(section)) for (const [key, server] of servers) section.set(key, nodeOf(server));
  else if (section === undefined || (isScalar(section) && ['', '~', 'null'].includes(String(section.value))))
    document.set(KEY, nodeOf(byName));
  const rewritten = document.toString({ lineWidth: 0 });

  const valuesOf = (edited: string): unknown => attempt(() => new SettingsFile(name, edited).values());
  const namesIn = (edited: string): string[] =>
    serversIn(fieldsOf(valuesOf(edited))[KEY]).map(([key]) => key);
  if (!isDeepStrictEqual(namesIn(rewritten).sort(), [...namesIn(text), ...servers.keys()].sort()))
    throw new ConfigError(
      file.describe({ path: [KEY], message: `make ${KEY} a list or a map of servers, and import again.` }),
    );
  // Writing the document out again keeps comments, but not spacing, so it is only for a layout that takes no more lines.
  return isDeepStrictEqual(valuesOf(inPlace), valuesOf(rewritten)) ? inPlace : rewritten;
}

function withLines({ document, text }: SettingsFile, block: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const indented = (by: number): string =>
    block.replace(/^(?=.)/gm, ' '.repeat(by)).replaceAll('\n', newline);
  const ended = text.endsWith('\n') ? text : text + newline;
  const section = document.get(KEY, true);
  if (!isNode(section) || !section.range) return `${ended}${newline}${KEY}:${newline}${indented(2)}`;
  const [start, end] = section.range;
  const lineEnd = ended.indexOf('\n', end - 1) + 1;
  if (isCollection(section) && section.items.length > 0)
    return (
      ended.slice(0, lineEnd) + indented(start - ended.lastIndexOf('\n', start) - 1) + ended.slice(lineEnd)
    );
  const head = start === end ? ended.slice(0, end) : ended.slice(0, start).trimEnd();
  return head + ended.slice(end, lineEnd) + indented(2) + ended.slice(lineEnd);
}
