import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import pg from 'pg';
import { WebSocket } from 'ws';
import { ApiClient } from '#common/api-client';
import { decodeMessage, encodeFrame, LINK_PATH, serverFrame, SUBPROTOCOL } from '#common/protocol';
import { createBot, defer, until } from '#testing/harness';

export const PASSWORD = 'correct horse battery';
export const HOST = {
  version: '1',
  hostname: 'box',
  platform: 'linux',
  arch: 'x64',
  home: '/home/user',
  cwd: '/home/user',
};

/** A plain HTTP request. A string or buffer body goes as it is. */
export async function http(server, method, path, { token, headers, body, signal } = {} as any) {
  const response = await fetch(server.url + path, {
    method,
    signal,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const json = response.headers.get('content-type')?.startsWith('application/json')
    ? JSON.parse(text)
    : undefined;
  return { status: response.status, headers: response.headers, text, json };
}

export const tokenOf = (link) => link.split('#')[1];

/** Redeems an invitation, and gives the member with a client that uses their API token. */
export async function accept(server, link, email) {
  const { workspace } = await server.admin.call('redeemLink', {
    body: { token: tokenOf(link), password: PASSWORD },
  });
  const body = { email, password: PASSWORD, name: 'test', workspace: workspace.id };
  const { token } = await server.admin.call('signInForToken', { body });
  return { email, token, workspace, url: server.url, admin: new ApiClient({ url: server.url, token }) };
}

export async function addMember(server, role, email = `${role}@example.com`) {
  return accept(server, (await server.admin.call('invite', { body: { email, role } })).link, email);
}

export async function addWorkspace(server, name = 'Other', adminEmail = 'other@example.com') {
  return accept(
    server,
    (await server.admin.call('createWorkspace', { body: { name, adminEmail } })).link,
    adminEmail,
  );
}

export const tool = (name, inputSchema = {}, more = {}) => ({
  definition: JSON.stringify({ name, inputSchema: { type: 'object', ...inputSchema } }),
  guards: [],
  ...more,
});

export const text = (value) => JSON.stringify({ content: [{ type: 'text', text: value }] });

/** An agent of our own making on a real socket, for what the real one would never do or cannot yet. */
export class ScriptedAgent {
  frames: any[] = [];
  /** Answers each call. By default with the arguments as they came, and with nothing when it gives undefined. */
  answer = (call) => text(call.argumentsJson);
  readonly socket;
  readonly closed;

  constructor(url, key, options = {}) {
    this.socket = new WebSocket(url + LINK_PATH, SUBPROTOCOL, {
      headers: { authorization: `Bearer ${key}` },
      ...options,
    });
    this.closed = new Promise((resolve) =>
      this.socket.on('close', (code, reason) => resolve({ code, reason: String(reason) })),
    );
    this.socket.on('error', () => undefined);
    this.socket.on('message', (data) => {
      for (const { frame, bodies } of decodeMessage(String(data), serverFrame)) {
        const received = {
          ...frame,
          limitsJson: bodies[0],
          argumentsJson: bodies[1],
          credentialsJson: bodies[2],
        };
        this.frames.push(received);
        const result = frame.type === 'call' ? this.answer(received) : undefined;
        if (result !== undefined) this.send({ type: 'result', id: frame.id }, result);
      }
    });
    defer(() => this.socket.terminate());
  }

  get calls() {
    return this.frames.filter(({ type }) => type === 'call');
  }

  send(frame, ...bodies) {
    this.socket.send(encodeFrame(frame, bodies));
  }

  /** Waits for a frame of that type, and takes it off the list. */
  async next(type) {
    const frame = await until(`a ${type} frame arrives`, () =>
      this.frames.find((frame) => frame.type === type),
    );
    this.frames.splice(this.frames.indexOf(frame), 1);
    return frame;
  }

  async register(tools, more = {}) {
    if (this.socket.readyState === WebSocket.CONNECTING) await this.next('welcome');
    const resource = {
      source: 'scripted',
      type: 'mcp',
      label: 'MCP: scripted',
      dimensions: ['paths'],
      tools,
      ...more,
    };
    this.send({ type: 'register', host: HOST, resources: [resource] });
    return this.next('registered');
  }
}

let agents = 0;

export async function scriptedAgent(server, tools = [tool('echo')], name = `scripted-${++agents}`) {
  const created = await server.admin.call('createAgent', { body: { name } });
  const agent = new ScriptedAgent(server.url, created.key);
  await agent.register(tools);
  const { items } = await server.admin.call('listResources', { query: { agentId: created.id } });
  return Object.assign(agent, created, { resource: items[0] });
}

/** A scripted agent, and a bot that is bound to it. */
export async function scriptedPair(server, tools?, limits = {}) {
  const agent = await scriptedAgent(server, tools);
  return { agent, bot: await createBot(server, [{ resourceId: agent.resource.id, ...limits }]) };
}

export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, and got ${JSON.stringify(value)}`)),
    (error) => error,
  );

export const auditOf = async (server, query = {}) => (await server.admin.call('listAudit', { query })).items;

export const recordOf = (server, id) => server.admin.call('getAuditItem', { params: { id } });

export const verify = (server, checkpoint?) => server.admin.call('verifyAudit', { body: { checkpoint } });

/** Stands between a server and its database, so that a test can take the database away. */
export async function databaseSwitch(databaseUrl) {
  const { host, port, user, password, database } = new pg.Client(databaseUrl);
  const sockets = new Set<any>();
  const state = { isUp: true, dropsAnswers: false };
  const proxy = createServer((near) => {
    if (!state.isUp) return near.destroy();
    const far = createConnection(
      host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port },
    );
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => undefined).on('close', () => [near, far].forEach((end) => end.destroy()));
    }
    near.pipe(far);
    return far.on('data', (data) =>
      state.dropsAnswers && data.includes('INSERT 0') ? near.destroy() : near.write(data),
    );
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const cut = () => {
    state.isUp = false;
    for (const socket of sockets) socket.destroy();
  };
  defer(() => (cut(), proxy.close()));
  const login = [user, password].filter(Boolean).map(encodeURIComponent).join(':');
  return Object.assign(state, {
    cut,
    url: `postgres://${login}@127.0.0.1:${proxy.address().port}/${database}`,
  });
}

/** Reads a stream of server-sent events into `messages`. */
export async function listen(server, method, path, { token, headers, body } = {} as any) {
  const stop = new AbortController();
  const response = await fetch(server.url + path, {
    method,
    signal: stop.signal,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: body && JSON.stringify(body),
  });
  let received = '';
  const ended = (async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) received += chunk;
  })().catch(() => undefined);
  defer(() => stop.abort());
  const messages = () => [...received.matchAll(/^data: (.*)\n/gm)].map(([, json]) => JSON.parse(json));
  return { response, ended, messages };
}
