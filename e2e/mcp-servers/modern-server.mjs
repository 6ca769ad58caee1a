// A server on the official SDK that speaks revision 2026-07-28 and refuses all others.
import process from 'node:process';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

export const extraTools = [];

export function createServer(onGrown = () => undefined) {
  const server = new McpServer(
    { name: 'modern', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  );
  const add = (name) => server.registerTool(name, {}, () => ({ content: [] }));
  const region = { type: 'string', 'x-mcp-header': 'Region' };
  server.registerTool(
    'cities',
    {
      inputSchema: fromJsonSchema({ type: 'object', properties: { region } }),
      outputSchema: fromJsonSchema({
        type: 'array',
        items: { $ref: '#/$defs/city' },
        $defs: { city: { type: 'string' } },
      }),
    },
    (args) => ({ content: [{ type: 'text', text: args.region }], structuredContent: [args.region] }),
  );
  server.registerTool('grow', {}, () => {
    extraTools.push('grown');
    add('grown');
    onGrown();
    return { content: [] };
  });
  extraTools.forEach(add);
  return server;
}

if (process.argv[2] === 'stdio') serveStdio(() => createServer(), { legacy: 'reject' });
