import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createBot, defer, PROJECT_ROOT, scratchFolder, startAgent, until } from '#testing/harness';

export const fixture = (name: string) => ({
  command: process.execPath,
  args: [join(PROJECT_ROOT, 'e2e/mcp-servers', `${name}-server.mjs`), 'stdio'],
});

export const textOf = async (call) => (await call).content[0].text;

/** A file to which the awkward server adds a line for each call that names it. */
export function journal() {
  const file = join(scratchFolder(), 'journal');
  writeFileSync(file, '');
  return { file, runs: () => readFileSync(file, 'utf8').split('\n').length - 1 };
}

/** An agent with these settings, and ways to reach its MCP resources by the end of their names. */
export async function startSources(server, config, options = {}) {
  const agent = await startAgent(server, { ...options, config });
  const resource = (label: string, status = 'connected') =>
    until(`${label} is ${status}`, async () => {
      const { items } = await server.admin.call('listResources', { query: { agentId: agent.id } });
      const found = items.find((item) => item.name.endsWith(label) && item.status === status);
      return found && server.admin.call('getResource', { params: { id: found.id } });
    }).catch((error) => {
      throw new Error(`${error.message}. The agent said:\n${agent.output}`);
    });
  const botOf = async (label: string, limits = {}) =>
    createBot(server, [{ resourceId: (await resource(label)).id, ...limits }]);
  return { agent, resource, botOf };
}

/** The official client as a bot, which checks every list and result against its revision's schemas. */
export async function clientOf(server, bot, mode: 'legacy' | 'auto') {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${bot.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  defer(() => client.close());
  return client;
}

/** Over REST, with both bodies as text. */
export async function callAsText(server, bot, tool: string, argumentsJson: string) {
  const response = await fetch(`${server.url}/v1/tools/${tool}/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${bot.key}`, 'content-type': 'application/json' },
    body: `{"arguments":${argumentsJson}}`,
  });
  return response.text();
}
