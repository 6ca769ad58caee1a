// The awkward and the modern server behind HTTP, on loopback, inside the test's own process.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { defer } from '#testing/harness';
import { answer } from './awkward-server.mjs';
import { createServer as createModern } from './modern-server.mjs';

export async function listen(handle, tls?) {
  const requests: any[] = [];
  const onRequest = async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    requests.push({ method, url, headers, body });
    await handle(request, response, body);
  };
  const server = tls ? createSecureServer(tls, onRequest) : createServer(onRequest);
  const start = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  await start(0);
  const { port } = server.address() as any;
  const stop = () => server.close().closeAllConnections();
  defer(stop);
  return {
    url: `http${tls ? 's' : ''}://127.0.0.1:${port}`,
    port,
    requests,
    stop,
    resume: () => start(port),
  };
}

const openStream = (response) =>
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n');
const event = (response, message) => response.write(`event: message\r\ndata: ${message}\r\n\r\n`);

/** Streamable HTTP at /json and /stream, and the older transport at /sse. */
export async function startAwkward(tls?) {
  const sessions = new Map<string, any>();
  const server = await listen(async (request, response, body) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const end = (status) => void response.writeHead(status).end();
    if (pathname === '/sse') {
      if (request.method !== 'GET') return end(405);
      const session = randomUUID();
      sessions.set(session, response);
      openStream(response);
      return void response.write(`event: endpoint\ndata: /messages?session=${session}\n\n`);
    }
    if (pathname === '/messages') {
      const stream = sessions.get(searchParams.get('session')!);
      end(stream ? 202 : 404);
      const send = (message) => message && event(stream, message);
      const crash = () => new Promise(() => stream.destroy());
      return stream && send(await answer(body, { revision: '2024-11-05', send, crash }));
    }
    if (request.method !== 'POST') return end(405);
    if (body.includes('"initialize"')) {
      const session = randomUUID();
      sessions.set(session, undefined);
      response.setHeader('mcp-session-id', session);
    } else if (!request.headers['mcp-session-id']) return end(400);
    else if (!sessions.has(request.headers['mcp-session-id'])) return end(404);
    const { id, params } = JSON.parse(body);
    const { status, code } = params?.arguments ?? {};
    const error = { code, message: 'No such session id' };
    if (status)
      return void response.writeHead(status).end(code && JSON.stringify({ jsonrpc: '2.0', id, error }));
    const isStream = pathname === '/stream' && body.includes('"tools/');
    if (isStream) openStream(response);
    const send = (message) => isStream && event(response, message);
    const crash = () => new Promise(() => response.destroy());
    const message = await answer(body, { revision: '2025-06-18', send, crash });
    if (!message) return end(202);
    if (send(message) === false && !isStream)
      response.setHeader('content-type', 'application/json').write(message);
    response.end();
  }, tls);
  return { ...server, forget: () => sessions.clear() };
}

export function startModern() {
  const handler = createMcpHandler(() => createModern(() => handler.notify.toolsChanged()), {
    legacy: 'reject',
  });
  defer(() => handler.close());
  return listen(async ({ method, url, headers }, response, body) => {
    const answered = await handler.fetch(
      new Request(`http://localhost${url}`, { method, headers, body: body || undefined }),
    );
    response.writeHead(answered.status, Object.fromEntries(answered.headers));
    if (answered.body) Readable.fromWeb(answered.body as any).pipe(response);
    else response.end();
  });
}
