import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, stringify, type YAMLMap } from 'yaml';
import { SettingsFile } from './settings-file.js';

export type ListItem = string | Record<string, unknown>;

const listIn = (file: SettingsFile, key: string): unknown => (file.values() as Record<string, unknown>)[key];

/**
 * The text of agent.yaml with one item of a list replaced, added (at the index past the last) or, given none, removed.
 * It changes only that item's lines where it can, since writing the document out again would re-indent the rest.
 */
export function withListItem(
  file: SettingsFile,
  key: string,
  index: number,
  item: ListItem | undefined,
): string {
  const whole = rewritten(new SettingsFile(file.name, file.text), key, index, item);
  const spliced = splicedIn(file, key, index, item);
  return spliced !== undefined && meansTheSame(file.name, key, spliced, whole) ? spliced : whole;
}

function meansTheSame(name: string, key: string, ...texts: [string, string]): boolean {
  try {
    const [first, second] = texts.map((text) => new SettingsFile(name, text));
    const meaning = (file?: SettingsFile): unknown =>
      file && { ...(file.values() as object), [key]: listIn(file, key) || [] };
    return isDeepStrictEqual(meaning(first), meaning(second));
  } catch {
    return false;
  }
}

function rewritten(file: SettingsFile, key: string, index: number, item: ListItem | undefined): string {
  const { document, text } = file;
  const current = document.get(key, true);
  if (!isSeq(current)) {
    const value = listIn(file, key);
    const isNothing = !value || value === '~' || value === 'null' || Object.keys(value).length === 0;
    document.set(key, document.createNode(isNothing ? [] : [current]));
  }
  const old = document.getIn([key, index], true);
  if (item === undefined) document.deleteIn([key, index]);
  else if (isMap(old) && typeof item === 'object') update(old, item);
  else {
    const node = document.createNode(item);
    if (isNode(old)) node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join('\n') || null;
    document.setIn([key, index], node);
  }
  const written = document.toString({ lineWidth: 0 });
  return text.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written;
}

/** Field by field, which keeps the comments inside the map. */
function update(map: YAMLMap, fields: object): void {
  for (const { key } of [...map.items])
    if (isScalar(key) && !Object.hasOwn(fields, String(key.value))) map.delete(key);
  for (const [name, value] of Object.entries(fields) as [string, unknown][]) {
    const old = map.get(name, true);
    if (isMap(old) && typeof value === 'object' && value && !Array.isArray(value)) update(old, value);
    else map.set(name, value);
  }
}

/** Nothing if the list has a form that this does not know, or if a comment would be lost. */
function splicedIn(
  { document, text }: SettingsFile,
  key: string,
  index: number,
  item: ListItem | undefined,
): string | undefined {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const splice = (start: number, end: number, written: string): string =>
    text.slice(0, start) + written + text.slice(end);
  const lineStart = (offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
  const linesAfter = (offset: number, lines: string): string => {
    const end = text.indexOf('\n', offset - 1) + 1;
    return end === 0 ? text + newline + lines : splice(end, end, lines);
  };
  const block = (indent: string): string =>
    stringify([item], { schema: 'failsafe', lineWidth: 0 }).replace(/(.*)\n/g, `${indent}$1${newline}`);

  const list = document.get(key, true);
  if (list === undefined) return linesAfter(text.length, `${key}:${newline}${block('  ')}`);
  if (isScalar(list) && list.value === '' && list.range) return linesAfter(list.range[1], block('  '));
  if (!isSeq(list) || !list.range) return undefined;
  const ranges = list.items.map((node) => (isNode(node) ? node.range : undefined));
  const own = ranges[index];
  if (item !== undefined && own && text.slice(own[0], own[1]).includes('#')) return undefined;

  if (list.flow) {
    const [before, after] = [ranges[index - 1], ranges[index + 1]];
    const written = typeof item === 'string' && /^[\w./-]+$/.test(item) ? item : JSON.stringify(item);
    // A file that is JSON stays JSON.
    const inline = isMap(document.contents) && document.contents.flow ? JSON.stringify(item) : written;
    if (!own) {
      const end = before?.[1] ?? list.range[0] + 1;
      return splice(end, end, before ? `, ${inline}` : inline);
    }
    if (item !== undefined) return splice(own[0], own[1], inline);
    const [start, end] = after ? [own[0], after[0]] : [before?.[1] ?? own[0], own[1]];
    return text.slice(start, end).includes('#') ? undefined : splice(start, end, '');
  }

  const indent = text.slice(lineStart(list.range[0]), list.range[0]);
  if (!own) return linesAfter(ranges.at(-1)?.[1] ?? text.length, block(indent));
  const end = text.indexOf('\n', own[1] - 1) + 1 || text.length;
  const comment = /#.*/.exec(text.slice(own[1], end))?.[0];
  const kept = comment ? indent + comment + newline : '';
  return splice(lineStart(own[0]), end, item === undefined ? '' : kept + block(indent));
}
