import { membersOf, textOf } from '#common/json-text';

/** An argument that revision 2026-07-28 repeats in an HTTP header, because its schema says `x-mcp-header`. */
export interface MirroredArgument {
  path: string[];
  header: string;
}

const DEEPEST = 32;

export function mirroredArguments(schema: unknown, path: string[] = []): MirroredArgument[] {
  const { properties, 'x-mcp-header': name } = (schema ?? {}) as Record<string, unknown>;
  if (typeof name === 'string' && /^[\w!#$%&'*+.^`|~-]+$/.test(name))
    return [{ path, header: `Mcp-Param-${name}` }];
  if (path.length === DEEPEST) return [];
  return Object.entries(properties ?? {}).flatMap(([key, inner]) => mirroredArguments(inner, [...path, key]));
}

export function mirrorHeaders(
  mirrored: readonly MirroredArgument[],
  argumentsJson: string,
): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { path, header } of mirrored) {
    const json = path.reduce<string | undefined>((outer, key) => membersOf(outer)?.get(key), argumentsJson);
    if (json === undefined || /^[n[{]/.test(json)) continue;
    const value = textOf(json) ?? json;
    const isSafe = /^[\t -~]+$/.test(value) && value === value.trim() && !/^=\?base64\?.*\?=$/.test(value);
    headers[header] = isSafe ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
  }
  return headers;
}
