import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import { agentFrame, CLOSE, decodeMessage, encodeFrame, LINK_LIMITS, SUBPROTOCOL } from '#common/protocol';
import { Refusal, SourceSet, type ToolCall } from '#agent/sources';
import { Link, type LinkEvent, type LinkOptions } from './index.js';

const KEY = `ak_${'0123456789abcdef'.repeat(3)}`;
const HOST = { version: '1', hostname: 'h', platform: 'linux', arch: 'x64', home: '/h', cwd: '/' };
const OFFER = { source: 'test', type: 'agent' as const, label: 'agent', dimensions: [], tools: [] };
const text = (value: string) => JSON.stringify({ content: [{ type: 'text', text: value }] });

class Queue<Item> {
  items: Item[] = [];
  private waiting: ((item: Item) => void)[] = [];
  push = (item: Item) => void (this.waiting.shift() ?? ((next) => this.items.push(next)))(item);
  next = async () => this.items.shift() ?? new Promise<Item>((resolve) => this.waiting.push(resolve));
}

/** The server's end of one link. */
function peerOf(socket: WebSocket) {
  const frames = new Queue<any>();
  socket.on('message', (data) => {
    for (const { frame, bodies } of decodeMessage(String(data), agentFrame))
      frames.push({ ...frame, body: bodies[0] });
  });
  const send = (frame: object, ...bodies: string[]) => socket.send(encodeFrame(frame, bodies));
  const call = (id: number, { args = '{}', limits = '{}', source = 'test' } = {}) =>
    send({ type: 'call', id, source, tool: 'tool' }, limits, args);
  return { socket, next: frames.next, send, call, closed: once(socket, 'close') };
}

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function setUp(tool?: (call: ToolCall) => string, options: Partial<LinkOptions> = {}) {
  const handshakes = new Queue<{ request: IncomingMessage; tcp: Socket }>();
  const server = createServer().on('upgrade', (request, tcp: Socket) => {
    cleanups.push(() => tcp.destroy());
    handshakes.push({ request, tcp: tcp.on('error', () => undefined) });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  // With no `tool`, each call waits until the test answers it.
  const held = new Queue<{ call: ToolCall; answer: (result: string) => void }>();
  const call = async (toolCall: ToolCall) =>
    tool?.(toolCall) ?? new Promise<string>((answer) => held.push({ call: toolCall, answer }));
  const events: LinkEvent[] = [];
  const retries = new Queue<any>();
  const sources = new SourceSet({ changed: () => undefined, warn: () => undefined });
  const open = async () => ({ offer: OFFER, call, close: async () => undefined });
  await sources.apply([{ id: 'test', settings: {}, open }]);
  const link = new Link({
    url: `${url}/sub/path`,
    key: KEY,
    host: HOST,
    sources,
    onEvent: (event) => (event.type === 'retrying' ? retries.push(event.ending) : void events.push(event)),
    ...options,
  });
  const done = link.run();
  cleanups.push(() => (server.close(), link.stop(), done));

  const upgrade = async () => {
    const { request, tcp } = await handshakes.next();
    return new Promise<ReturnType<typeof peerOf> & { request: IncomingMessage }>((resolve) =>
      new WebSocketServer({ noServer: true }).handleUpgrade(request, tcp, Buffer.alloc(0), (socket) =>
        resolve({ ...peerOf(socket), request }),
      ),
    );
  };
  const accept = async (offlineAfterMs = 60_000) => {
    const peer = await upgrade();
    peer.send({ type: 'welcome', agentName: 'laptop', offlineAfterMs, protectedPaths: [] });
    return { ...peer, register: await peer.next() };
  };
  const refuse = async (status: number, header = 'x: y') =>
    (await handshakes.next()).tcp.end(`HTTP/1.1 ${status} No\r\n${header}\r\ncontent-length: 0\r\n\r\n`);
  return { url, link, done, events, retries, held, handshakes, upgrade, accept, refuse };
}

describe('connecting', () => {
  test('dials below the sub-path with the key in a header, and registers after the welcome', async () => {
    const { request, register } = await (await setUp()).accept();
    expect(request.url).toBe('/sub/path/api/agent/link');
    expect(request.headers).toMatchObject({
      authorization: `Bearer ${KEY}`,
      'sec-websocket-protocol': SUBPROTOCOL,
      'gatehouse-instance': expect.stringMatching(/^[\w-]{36};\d+$/),
    });
    expect(request.headers['sec-websocket-extensions']).toBeUndefined();
    expect(register).toMatchObject({ type: 'register', host: HOST, resources: [OFFER] });
  });

  test('keeps its instance id across links, and grows older', async () => {
    const { accept } = await setUp();
    const first = await accept();
    first.socket.terminate();
    const [before, after] = [first, await accept()].map(({ request }) =>
      String(request.headers['gatehouse-instance']).split(';'),
    );
    expect(after[0]).toBe(before[0]);
    expect(Number(after[1])).toBeGreaterThan(Number(before[1]));
  });

  test.each([
    [502, 'x: y', /HTTP 502/],
    [401, 'x: y', /proxy or firewall/],
    [404, 'x: y', /Check platform_url/],
    [403, 'gatehouse-refusal: constructor', /HTTP 403/],
    [503, 'gatehouse-refusal: unavailable', /unavailable/],
  ])('comes back after HTTP %i with %s', async (status, header, detail) => {
    const { refuse, retries, accept } = await setUp();
    await refuse(status, header);
    expect((await retries.next()).detail).toMatch(detail);
    await accept();
  });

  test('follows no redirect', async () => {
    const { url, refuse, retries, accept } = await setUp();
    await refuse(307, `location: ${url}/elsewhere`);
    expect((await retries.next()).detail).toContain(`redirect to ${url}/elsewhere`);
    expect((await accept()).request.url).toBe('/sub/path/api/agent/link');
  });

  describe.each(['revoked', 'replaced', 'incompatible'] as const)('stops when %s', (reason) => {
    test('at the handshake', async () => {
      const { refuse, done } = await setUp();
      await refuse(401, `gatehouse-refusal: ${reason}`);
      expect(await done).toBe(reason);
    });

    test('on a live link', async () => {
      const { accept, done } = await setUp();
      (await accept()).socket.close(CLOSE[reason]);
      expect(await done).toBe(reason);
    });
  });

  test('asks again while disabled', async () => {
    const { accept, retries } = await setUp();
    (await accept()).socket.close(CLOSE.disabled);
    expect((await retries.next()).reason).toBe('disabled');
    await accept();
  });

  test('gives up a handshake with no answer, or no welcome', async () => {
    const { handshakes, upgrade, retries } = await setUp(undefined, { handshakeTimeoutMs: 500 });
    await handshakes.next();
    expect((await retries.next()).detail).toMatch(/no answer/);
    await upgrade();
    expect((await retries.next()).detail).toMatch(/no answer/);
  });

  test('gives up a silent server', async () => {
    const { accept, retries } = await setUp();
    await accept(300);
    expect((await retries.next()).detail).toMatch(/silent/);
    await accept();
  });

  test.each([
    ['text that is not JSON', 'hello'],
    ['an unknown frame', '{"type":"ünknown"}'],
    ['a call with no bodies', '{"type":"call","id":1,"source":"test","tool":"t"}'],
    ['a second welcome', '{"type":"welcome","agentName":"","offlineAfterMs":1,"protectedPaths":[]}'],
    ['one id twice', Array(2).fill('{"type":"call","id":1,"source":"test","tool":"t"}\t{}\t{}').join('\n')],
    ['a binary message', Buffer.from('{"type":"cancel","id":1}')],
  ])('closes on %s, and comes back', async (_name, message) => {
    const { accept, retries } = await setUp();
    const peer = await accept();
    peer.socket.send(message);
    expect((await peer.closed)[0]).toBe(CLOSE.malformed);
    expect((await retries.next()).reason).toBe('malformed');
    await accept();
  });

  test('runs no call before the welcome, which names the paths to protect', async () => {
    const { upgrade, held } = await setUp();
    const peer = await upgrade();
    peer.call(1);
    expect((await peer.closed)[0]).toBe(CLOSE.malformed);
    expect(held.items).toEqual([]);
  });
});

describe('calls', () => {
  async function answerOf(tool: (call: ToolCall) => string, call = {}) {
    const { accept, events } = await setUp(tool);
    const peer = await accept();
    peer.call(1, call);
    return { ...(await peer.next()), events };
  }

  test('arguments and results pass digit for digit', async () => {
    const args = '{"id":7960607143101464576,"text":"é\u2028😀"}';
    expect(await answerOf((call) => call.argumentsJson, { args })).toMatchObject({ id: 1, body: args });
  });

  test('equal limits are one object', async () => {
    const { accept, held } = await setUp();
    const peer = await accept();
    ['{"tools":["a"]}', '{"tools":["b"]}', '{"tools":["a"]}'].forEach((limits, i) =>
      peer.call(i + 1, { limits }),
    );
    const [a, b, again] = [await held.next(), await held.next(), await held.next()].map(
      ({ call }) => call.limits,
    );
    expect([a, b]).toEqual([{ tools: ['a'] }, { tools: ['b'] }]);
    expect(again).toBe(a);
  });

  test.each(['null', '[]', '{', '{"paths":"/"}', '{"paths":null}'])('limits of %s refuse', async (limits) => {
    expect(await answerOf(() => text('ran'), { limits })).toMatchObject({ code: 'PERMISSION_DENIED' });
  });

  test('an unknown source refuses', async () => {
    expect(await answerOf(() => text('ran'), { source: 'other' })).toMatchObject({
      code: 'AGENT_NOT_CONNECTED',
    });
  });

  test('the key is blanked in results and refusals', async () => {
    expect((await answerOf(() => text(`${KEY} ${KEY.slice(3)}`))).body).toBe(
      text('ak_[redacted] [redacted]'),
    );
    const refusal = await answerOf(() => {
      throw new Refusal('PERMISSION_DENIED', `no ${KEY}`, `rule ${KEY}`);
    });
    expect(refusal).toMatchObject({
      type: 'refused',
      message: 'no ak_[redacted]',
      rule: 'rule ak_[redacted]',
    });
  });

  test("a source's crash is a tool error with no internals, and is reported", async () => {
    const error = new Error('/secret/internal.js');
    const { body, events } = await answerOf(() => {
      throw error;
    });
    expect(JSON.parse(body).isError).toBe(true);
    expect(body).not.toContain('secret');
    expect(events).toContainEqual({ type: 'sourceFailed', tool: 'tool', error });
  });

  test('spacing in a result starts no new frame', async () => {
    const { body } = await answerOf(() => JSON.stringify({ content: [] }, null, '\t'));
    expect(JSON.parse(body)).toEqual({ content: [] });
  });

  test('a result at the limit arrives, and one byte more fails that call alone', async () => {
    const room = LINK_LIMITS.resultBytes - text('').length;
    const full = 'é'.repeat(Math.floor(room / 2)) + 'x'.repeat(room % 2);
    const peer = await (await setUp(({ argumentsJson }) => text(full + JSON.parse(argumentsJson)))).accept();
    peer.call(1, { args: '"x"' });
    expect(JSON.parse((await peer.next()).body)).toEqual({
      isError: true,
      content: [{ type: 'text', text: expect.stringContaining('larger than 16 MiB') }],
    });
    peer.call(2, { args: '""' });
    expect(Buffer.byteLength((await peer.next()).body)).toBe(LINK_LIMITS.resultBytes);
  });

  test('a cancel aborts the tool, even one that asks for its signal later, and nothing is answered', async () => {
    const { accept, held } = await setUp();
    const peer = await accept();
    peer.call(1);
    peer.call(2);
    const [late, early] = [await held.next(), await held.next()];
    for (const id of [99, 1, 2]) peer.send({ type: 'cancel', id });
    await once(early.call.signal, 'abort');
    expect(late.call.signal.aborted).toBe(true);
    early.answer(text('too late'));
    peer.call(3);
    (await held.next()).answer(text('third'));
    expect((await peer.next()).id).toBe(3);
  });

  test('a lost link aborts its tools, and their answers never reach the next link', async () => {
    const { accept, held } = await setUp();
    const first = await accept();
    first.call(1);
    const old = await held.next();
    first.socket.terminate();
    const second = await accept();
    expect(old.call.signal.aborted).toBe(true);
    second.call(1);
    const fresh = await held.next();
    old.answer(text('old'));
    fresh.answer(text('new'));
    expect(await second.next()).toMatchObject({ id: 1, body: text('new') });
  });

  test('calls in flight are bounded', async () => {
    const { accept, held } = await setUp();
    const peer = await accept();
    const over = LINK_LIMITS.callsInFlight + 1;
    for (let id = 1; id <= over; id++) peer.call(id);
    expect(await peer.next()).toMatchObject({ id: over, code: 'RATE_LIMITED' });
    expect(held.items).toHaveLength(LINK_LIMITS.callsInFlight);
  });

  test('new calls are refused while the server is not reading, and served once it does', async () => {
    const { accept, held } = await setUp();
    const peer = await accept();
    peer.socket.pause();
    const large = text('x'.repeat(15 * 2 ** 20));
    for (let id = 1; id <= 7; id++) peer.call(id);
    const running = await Promise.all(Array.from({ length: 7 }, held.next));
    for (const { answer } of running.slice(0, 6)) answer(large);
    // The cancel follows the call on the wire, so the abort shows that the call has been read.
    peer.call(8);
    peer.send({ type: 'cancel', id: 7 });
    await once(running[6].call.signal, 'abort');
    peer.socket.resume();
    for (let count = 0; count < 6; count++) expect((await peer.next()).body).toHaveLength(large.length);
    expect(await peer.next()).toMatchObject({ id: 8, code: 'RATE_LIMITED' });
    peer.call(9);
    (await held.next()).answer(text('served'));
    expect((await peer.next()).body).toBe(text('served'));
  });
});

describe('stopping', () => {
  test('a drain answers running calls, refuses new ones, and says goodbye', async () => {
    const { accept, held, link, done } = await setUp();
    const peer = await accept();
    peer.call(1);
    const running = await held.next();
    link.drain(60_000);
    expect((await peer.next()).type).toBe('draining');
    peer.call(2);
    expect(await peer.next()).toMatchObject({ id: 2, code: 'AGENT_NOT_CONNECTED' });
    running.answer(text('finished'));
    expect(await peer.next()).toMatchObject({ id: 1, body: text('finished') });
    expect((await peer.closed)[0]).toBe(1001);
    expect(await done).toBe('stopped');
  });

  test('a call that crosses the drain of an idle agent is refused, not lost', async () => {
    const { accept, link } = await setUp();
    const peer = await accept();
    peer.call(1);
    link.drain(60_000);
    expect((await peer.next()).type).toBe('draining');
    expect(await peer.next()).toMatchObject({ id: 1, code: 'AGENT_NOT_CONNECTED' });
  });

  test.each([
    ['its limit', (link: Link) => link.drain(10)],
    ['a stop', (link: Link) => (link.drain(600_000), link.stop())],
  ])('a drain is cut off by %s', async (_name, end) => {
    const { accept, held, link, done } = await setUp();
    (await accept()).call(1);
    const { call } = await held.next();
    end(link);
    expect(await done).toBe('stopped');
    expect(call.signal.aborted).toBe(true);
  });

  test('a drain does not wait for a server that has gone quiet', async () => {
    const { accept, link, done } = await setUp();
    (await accept(600_000)).socket.pause();
    link.drain(600_000);
    expect(await done).toBe('stopped');
  });

  test('a drain ends a handshake', async () => {
    const { handshakes, link, done } = await setUp(undefined, { handshakeTimeoutMs: 600_000 });
    await handshakes.next();
    link.drain(600_000);
    expect(await done).toBe('stopped');
  });
});
