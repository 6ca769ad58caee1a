import { relative } from 'node:path';
import { loadPluginCommands } from '#agent/plugins';
import { print } from '../terminal.js';

const plugins = await loadPluginCommands();

const listed = (names: string[]): string =>
  names.length > 20 ? `${names.slice(0, 20).join(', ')} and ${names.length - 20} more` : names.join(', ');

export function init(folder: string, options: { name?: string; python?: boolean }): void {
  const files = plugins.initPlugin(folder, options);
  print(
    `Wrote ${listed(files)} in ${folder}. Edit them, then run "gatehouse-agent plugin pack" on that folder.`,
  );
}

export async function pack(folder: string, options: { output?: string; python?: string }): Promise<void> {
  const { file, manifest, tools, fileCount, leftOut } = await plugins.packPlugin(folder, options);
  print(`Packed ${manifest.name} ${manifest.version} as ${relative('.', file)} (${fileCount} files).`);
  print(`Tools: ${listed(tools)}`);
  if (leftOut.length > 0) print(`Left out: ${listed(leftOut)}`);
}

export async function install(
  configFile: string,
  given: string,
  options: { set?: string[]; python?: string },
): Promise<void> {
  const { manifest, previous, isChanged } = await plugins.installPlugin(configFile, given, options);
  const { name, version } = manifest;
  if (!isChanged) {
    print(`${name} ${version} is installed already.`);
    return;
  }
  const replaced = previous !== undefined && previous !== version ? ` in place of ${previous}` : '';
  print(`Installed ${name} ${version}${replaced}. A running agent offers it as "Plugin: ${name}".`);
  print(`Tools: ${listed(manifest.tools ?? [])}`);
  for (const [credential, { description, required }] of Object.entries(manifest.credentials))
    print(
      `A binding ${required ? 'must' : 'may'} choose the credential "${credential}". ${description}`.trim(),
    );
}

export async function list(configFile: string, asJson = false): Promise<void> {
  const items = (await plugins.listPlugins(configFile)).map(({ name, entry, manifest, problem }) => ({
    name,
    version: manifest?.version ?? null,
    description: manifest?.description ?? null,
    path: entry.path,
    tools: manifest?.tools ?? [],
    dimensions: Object.keys(manifest?.dimensions ?? {}),
    credentials: Object.keys(manifest?.credentials ?? {}),
    settings: Object.keys(manifest?.settings ?? {}),
    problem: problem ?? null,
  }));
  const available = plugins.shippedNames().filter((name) => !items.some((item) => item.name === name));
  if (asJson) {
    print(JSON.stringify({ items, available }));
    return;
  }
  if (items.length === 0) print('No plugin is installed.');
  for (const item of items) {
    print([item.name, item.version, item.description && `- ${item.description}`].filter(Boolean).join(' '));
    print(`  path: ${item.path}`);
    for (const field of ['tools', 'dimensions', 'credentials', 'settings'] as const)
      if (item[field].length > 0) print(`  ${field}: ${listed(item[field])}`);
    for (const line of item.problem?.split('\n') ?? []) print(`  problem: ${line}`);
  }
  if (available.length > 0) print(`Ready for "gatehouse-agent plugin install": ${listed(available)}`);
}

export async function remove(configFile: string, wanted: string): Promise<void> {
  const { removed, remaining } = await plugins.removePlugin(configFile, wanted);
  for (const { name } of removed) print(`Removed ${name}. Its bindings stay on the server.`);
  if (removed.length === 0)
    print(`${wanted} is not installed. Installed: ${listed(remaining.map(({ name }) => name)) || 'none'}.`);
}
