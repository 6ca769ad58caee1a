import { attempt } from '#agent/access';
import { until } from '#testing/harness';
import { Workshop } from './testing/workshop.js';

const WILD = `
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from 'gatehouse';
const define = (run) => tool({ description: 'Test.', run: (args, context) => (context.progress(1, 2, 'begun'), run(context)) });
export const pid = define(() => process.pid);
export const noisy = define(() => { process.stdout.write('result\\t1\\t{}\\n'); void Promise.reject(new Error('stray')); return 'fine'; });
export const crash = define(() => { console.error('last words'); process.exit(3); });
export const spin = define(() => { for (;;); });
export const deaf = define(() => new Promise(() => {}));
export const polite = define(({ signal }) => sleep(1e6, 0, { signal }));
export const gated = define(async () => { while (!existsSync('gate')) await sleep(10); return 'passed'; });
export const hog = define(() => new Promise(() => (globalThis.kept = Buffer.alloc(300e6, 1))));
`;
const CALM = `import { tool } from 'gatehouse'; export const calm = tool({ description: 'Test.', run: () => process.pid });`;

const isRunning = (pid) => attempt(() => process.kill(Number(pid), 0));
let shop;
let calm;

beforeAll(async () => {
  shop = await new Workshop({ 'tools/wild.js': WILD, 'tools/calm.js': CALM }).open(
    {},
    { cancelMs: 1000, memoryMb: 250 },
  );
  await until('both have loaded', () => shop.names.includes('calm') && shop.names.includes('pid'));
  calm = await shop.text('calm');
});
afterEach(async () => expect(await shop.text('calm')).toBe(calm));
afterAll(async () => {
  await shop.close();
  expect(isRunning(calm)).toBeUndefined();
});

async function cancelled(tool) {
  const call = shop.start(tool);
  expect(await call.progress).toEqual({ progress: 1, total: 2, message: 'begun' });
  call.cancel();
  await call.json;
}

test('a print or a stray rejection goes to the log and harms nothing', async () => {
  const before = await shop.text('pid');
  expect(await shop.text('noisy')).toBe('fine');
  await until('it is logged', () =>
    shop.log.some((line) => line.includes('Unhandled rejection: Error: stray')),
  );
  expect(await shop.text('pid')).toBe(before);
});

test('a function that heeds a cancel keeps its process', async () => {
  const before = await shop.text('pid');
  await cancelled('polite');
  expect(await shop.text('pid')).toBe(before);
});

test('a crash interrupts its call, and the next call works', async () => {
  await expect(shop.call('crash')).rejects.toMatchObject({ reason: 'lost' });
  expect(await shop.text('noisy')).toBe('fine');
  expect(shop.log.join('\n')).toMatch(/wild.js crashed. Its process ended with code 3:.*last words/s);
});

test('an endless loop is ended with its process, and a call right after the cancel works', async () => {
  const before = await shop.text('pid');
  const call = shop.start('spin');
  await call.progress;
  call.cancel();
  expect(await shop.text('pid')).not.toBe(before);
  await until('the old process is gone', () => !isRunning(before));
});

test('a function that ignores a cancel is ended once the other calls have finished', async () => {
  const before = await shop.text('pid');
  const bystander = shop.start('gated');
  await cancelled('deaf');
  expect(await shop.text('pid')).not.toBe(before);
  shop.save('tools/gate', '');
  expect(await bystander.json).toContain('passed');
  await until('the old process is gone', () => !isRunning(before));
});

test('a memory hog is stopped', async () => {
  await expect(shop.call('hog')).rejects.toMatchObject({ reason: 'lost' });
  expect(shop.log.join('\n')).toContain('over its memory limit of 250');
});

test('an idle file has no process, and the next call starts one', async () => {
  const idle = await new Workshop({ 'tools/calm.js': CALM }).open({}, { idleMs: 50 });
  try {
    await until('it has loaded', () => idle.names.length > 0);
    const first = await idle.text('calm');
    await until('it has stopped', () => !isRunning(first));
    expect(await idle.text('calm')).not.toBe(first);
  } finally {
    await idle.close();
  }
});
