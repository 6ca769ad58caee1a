import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { cleanUp, defer, startServer, until } from '#testing/harness';
import { failureOf, listen, recordOf, scriptedPair, text } from './support.js';

let server;
beforeAll(async () => void (server = await startServer()));
afterAll(cleanUp);

async function holdingPair() {
  const pair = await scriptedPair(server);
  pair.agent.answer = () => undefined;
  return pair;
}

test("the SDK's client hears of progress, which only rises, and then gets the result", async () => {
  const { agent, bot } = await holdingPair();
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${bot.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  defer(() => client.close());
  const heard = [];
  const result = client.callTool({ name: 'echo' }, { onprogress: (progress) => heard.push(progress) });
  const { id, progress: isWanted } = await agent.next('call');
  expect(isWanted).toBe(true);
  for (const progress of [1, 1, 0, 2])
    agent.send({ type: 'progress', id, progress, total: 2, message: 'a\nb' });
  await until('both steps are heard', () => heard.length === 2);
  agent.send({ type: 'result', id }, text('done'));
  expect((await result).content).toEqual([{ type: 'text', text: 'done' }]);
  expect(heard).toEqual([1, 2].map((progress) => ({ progress, total: 2, message: 'a\nb' })));
});

test('two calls with one request id and one token each get their own progress', async () => {
  const { agent, bot } = await holdingPair();
  const body = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'echo', _meta: { progressToken: 1 } },
  };
  const calls = [];
  for (const message of ['first', 'second']) {
    const opening = listen(server, 'POST', '/mcp', { token: bot.key, body });
    const { id } = await agent.next('call');
    agent.send({ type: 'progress', id, progress: 1, message });
    calls.push({ id, message, stream: await opening });
  }
  for (const { id, message, stream } of calls) {
    agent.send({ type: 'result', id }, text(message));
    await stream.ended;
    expect(stream.messages()).toMatchObject([
      { params: { progressToken: 1, message } },
      { id: 1, result: { content: [{ text: message }] } },
    ]);
  }
});

test.each([
  ['timeout', 504, 'timeout'],
  ['lost', 502, 'unknown'],
])('a call that its source cut off (%s) may have run', async (reason, status, outcome) => {
  const { agent, bot } = await holdingPair();
  const failed = failureOf(bot.call('echo'));
  const { id, progress } = await agent.next('call');
  expect(progress).toBeUndefined();
  agent.send({ type: 'interrupted', id, reason, message: 'It stopped.' });
  const error = await failed;
  expect(error).toMatchObject({ status, message: expect.stringMatching(/^It stopped\. It may have run/) });
  expect((await recordOf(server, error.callId)).outcome).toBe(outcome);
});
