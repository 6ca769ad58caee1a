import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child, until } from '#testing/harness';

/** Runs `gatehouse-agent plugin ...` with this home and working folder. */
export async function plugin(home: string, ...args: string[]) {
  const child = new Child('dist/agent/gatehouse-agent.mjs', ['plugin', ...args], home, {});
  return { code: await child.exit, output: child.output };
}

export async function succeeds(home: string, ...args: string[]) {
  const { code, output } = await plugin(home, ...args);
  if (code !== 0) throw new Error(`plugin ${args.join(' ')} ended with ${code}:\n${output}`);
  return output;
}

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** The content of every file below a folder, by its path. */
export function filesIn(folder: string) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path.slice(folder.length + 1), readFileSync(path, 'latin1')]),
  );
}

/** Waits until the agent has that plugin's resource in the wanted state. */
export function resourceOf(
  server,
  agent,
  name,
  isWanted = (resource): any => resource.status === 'connected',
) {
  return until(`the plugin ${name} is as wanted`, async () => {
    const { items } = await server.admin.call('listResources', { query: { agentId: agent.id } });
    const found = items.find((item) => item.name === `[${agent.name}] Plugin: ${name}`);
    const resource = found && (await server.admin.call('getResource', { params: { id: found.id } }));
    return resource && isWanted(resource) && resource;
  }).catch((error) => {
    throw new Error(`${error.message}:\n${agent.output}`);
  });
}

export const storeCredential = async (server, name, value) =>
  (await server.admin.call('createCredential', { body: { name, value } })).id;

export const textOf = async (call) => (await call).content[0].text;

/** All that the server and the agent have logged, recorded or stored in files. */
export async function everythingKept(server, agent) {
  const headers = { authorization: `Bearer ${server.adminToken}` };
  const audit = await (await fetch(`${server.url}/api/audit/export?format=jsonl`, { headers })).text();
  return [audit, server.output, agent.output, ...Object.values(filesIn(agent.home))].join('\n');
}
