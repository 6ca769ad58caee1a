import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ResourceType } from '#common/contracts';
import { AGENT } from '../paths.js';
import { ECHO_SERVER } from '../targets/gatehouse.js';

/** Each offers `echo` and `read_file`, as the echo server does. */
export interface SourceCase {
  name: string;
  type: ResourceType;
  config: Record<string, unknown>;
}

const TYPESCRIPT = `
import { readFileSync } from 'node:fs';
import { arg, tool } from 'gatehouse';

export const echo = tool({ description: 'Echoes.', parameters: { echo: arg.string() }, run: ({ echo }) => echo });
export const read_file = tool({
  description: 'Reads.',
  parameters: { path: arg.string() },
  run: ({ path }) => readFileSync(path, 'utf8'),
});`;

const PYTHON = `
from gatehouse import tool

@tool
def echo(echo: str) -> str:
    "Echoes."
    return echo

@tool
def read_file(path: str) -> str:
    "Reads."
    with open(path, encoding="utf-8") as file:
        return file.read()
`;

/** `web` is the address of the echo server that speaks HTTP. */
export function sourceCases(folder: string, web: URL): SourceCase[] {
  const write = (name: string, text: string): string => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  };
  const remote = (path: string, transport: string): SourceCase['config'] => ({
    mcp_servers: { echo: { url: new URL(path, web).href, transport } },
  });
  // The built-in read_file would keep its name.
  const functions = (file: string): SourceCase['config'] => ({
    tools: [file],
    builtins: { file_ops: false },
  });

  write('plugin/plugin.yaml', 'name: echo\nversion: 1.0.0\n');
  const plugin = join(folder, 'echo.mst');
  execFileSync(process.execPath, [
    AGENT,
    'plugin',
    'pack',
    dirname(write('plugin/index.ts', TYPESCRIPT)),
    '-o',
    plugin,
  ]);

  return [
    { name: 'MCP server, stdio', type: 'mcp', config: ECHO_SERVER },
    { name: 'MCP server, Streamable HTTP', type: 'mcp', config: remote('/mcp', 'http') },
    { name: 'MCP server, HTTP+SSE', type: 'mcp', config: remote('/sse', 'sse') },
    {
      name: 'TypeScript function',
      type: 'agent',
      config: functions(write('typescript/echo.ts', TYPESCRIPT)),
    },
    { name: 'Python function', type: 'agent', config: functions(write('python/echoes.py', PYTHON)) },
    { name: 'plugin', type: 'plugin', config: { plugins: [plugin] } },
  ];
}
