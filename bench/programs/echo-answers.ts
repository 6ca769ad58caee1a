// What the echo servers answer. They use no SDK, so that they take little of the cores.
import { readFileSync } from 'node:fs';

interface Request {
  id?: number | string;
  method: string;
  params?: { protocolVersion?: string; name?: string; arguments?: { echo?: string; path?: string } };
}

function tool(name: string, argument: string): object {
  const inputSchema = {
    type: 'object',
    properties: { [argument]: { type: 'string' } },
    required: [argument],
  };
  return { name, inputSchema };
}

function answer({ method, params = {} }: Request): object {
  switch (method) {
    case 'tools/call': {
      const { echo, path = '' } = params.arguments ?? {};
      const text = params.name === 'read_file' ? readFileSync(path, 'utf8') : echo;
      return { result: { content: [{ type: 'text', text }] } };
    }
    case 'initialize': {
      const serverInfo = { name: 'echo', version: '1.0.0' };
      return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case 'tools/list':
      return { result: { tools: [tool('echo', 'echo'), tool('read_file', 'path')] } };
    case 'ping':
      return { result: {} };
    default:
      return { error: { code: -32601, message: 'Method not found' } };
  }
}

/** Takes a JSON-RPC message, and gives the answer unless it is a notification. */
export function answerTo(json: string): string | undefined {
  const request = JSON.parse(json) as Request;
  if (request.id === undefined) return undefined;
  return JSON.stringify({ jsonrpc: '2.0', id: request.id, ...answer(request) });
}
