import { agentFrame } from '#common/protocol';
import { nameOf, secretBlanker, SourceSet } from './index.js';

const HOST = { version: '1', hostname: 'h', platform: 'linux', arch: 'x64', home: '/h', cwd: '/' };

function fake(id: string, tools: string[], { settings = 1, source = id, ...more } = {} as any) {
  const state = { closed: 0, opening: Promise.resolve(), answering: Promise.resolve() };
  const offered = tools.map((name) => ({ definition: JSON.stringify({ name }) }));
  const open = async () => {
    await state.opening;
    return {
      offer: { source, type: 'mcp', label: id, dimensions: [], tools: offered, ...more },
      call: () => state.answering.then(() => `${id} ${settings}`),
      close: async () => void state.closed++,
    };
  };
  return { id, settings, open, state } as any;
}

function held() {
  let release;
  const promise = new Promise<void>((resolve) => (release = resolve));
  return { promise, release };
}

function setUp() {
  const warnings: string[] = [];
  const set = new SourceSet({ changed: () => undefined, warn: (text) => warnings.push(text) });
  const call = (source: string, tool = 'a') => set.call(source, { tool } as any);
  return { set, call, warnings };
}

const settle = () => new Promise(setImmediate);

test('a source whose settings are unchanged keeps running', async () => {
  const { set } = setUp();
  const [kept, removed] = [fake('kept', ['a']), fake('removed', ['a'])];
  await set.apply([kept, removed]);
  await set.apply([fake('kept', ['other'])]);
  await settle();
  expect([kept.state.closed, removed.state.closed]).toEqual([0, 1]);
  expect(set.offers.map(({ tools }) => tools.map(nameOf))).toEqual([['a']]);
});

test('a replaced source finishes its calls, and new ones wait for its successor', async () => {
  const { set, call } = setUp();
  const [old, next] = [fake('one', ['a']), fake('one', ['a'], { settings: 2 })];
  const [answer, opening] = [held(), held()];
  old.state.answering = answer.promise;
  next.state.opening = opening.promise;
  await set.apply([old]);
  const running = call('one');
  void set.apply([next]);
  const waiting = call('one');
  await settle();
  expect([old.state.closed, set.offers.length]).toEqual([0, 1]);
  answer.release();
  opening.release();
  expect([await running, await waiting]).toEqual(['one 1', 'one 2']);
  await settle();
  expect(old.state.closed).toBe(1);
});

test('parts of one resource are merged, and the earlier keeps a contested name', async () => {
  const { set, call } = setUp();
  await set.apply([fake('first', ['a'], { source: 'both' }), fake('second', ['a', 'b'], { source: 'both' })]);
  expect(set.offers).toMatchObject([{ source: 'both', skipped: [{ name: 'a' }] }]);
  expect([await call('both', 'a'), await call('both', 'b')]).toEqual(['first 1', 'second 1']);
});

test('a source that throws, hangs or breaks a limit harms no other', async () => {
  const { set, warnings } = setUp();
  const [throwing, hanging] = [fake('throwing', []), fake('hanging', [])];
  throwing.state.opening = Promise.reject(new Error('broken'));
  hanging.state.opening = held().promise;
  const names = Array.from({ length: 2001 }, (_, number) => `tool${number}`);
  const odd = fake('odd', names, { label: 'x'.repeat(300), failure: `\0\ud800${'x'.repeat(9000)}` });
  void set.apply([throwing, hanging, odd, fake('x'.repeat(300), ['a']), fake('good', ['a'])]);
  await settle();
  expect(set.offers.map(({ source }) => source)).toEqual(['odd', 'good']);
  expect(agentFrame.safeParse({ type: 'register', host: HOST, resources: set.offers }).success).toBe(true);
  expect(warnings).toEqual([
    expect.stringMatching(/^throwing .*broken/),
    expect.stringMatching(/is left out.*source/),
  ]);
  await set.close();
});

test('secrets are blanked as text, in JSON and in a URL, and short values are left alone', () => {
  const secret = 'pass"word/1';
  const text = `${secret} ${JSON.stringify(secret)} ${encodeURIComponent(secret)} true`;
  expect(secretBlanker([secret, 'true'])(text)).toBe('[redacted] "[redacted]" [redacted] true');
});
