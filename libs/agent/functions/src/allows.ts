import { type Access, attempt } from '#agent/access';

/** For one call of `tool`: whether a value would pass as a guarded argument. */
export function allowsFor(access: Access, tool: string): (dimension: string, value: string) => boolean {
  let disk: ReturnType<Access['onDisk']> | undefined;
  return (dimension, value) =>
    attempt(() => {
      access.requireCall({ name: tool, guards: [{ argument: 'value', dimension }] }, { value });
      if (dimension === 'paths') (disk ??= access.onDisk()).resolve(value, 'read');
      return typeof value === 'string';
    }) ?? false;
}
