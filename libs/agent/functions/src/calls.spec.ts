import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { until } from '#testing/harness';
import { Workshop } from './testing/workshop.js';

const TOOLS = `
import { arg, tool, ToolError } from 'gatehouse';
import * as z from 'zod';
const define = (parameters, run, more = {}) => tool({ description: 'Test.', parameters, run, ...more });

export const echo = define({ value: arg.json() }, ({ value }) => value, { guards: 'none' });
export const typed = define(
  { id: arg.bigint(), page: arg.object({ size: arg.integer().default(20) }).default({}), key: arg.string().secret().default('built-in-key') },
  ({ id, page, key }) => [typeof id, page.size, key].join(),
);
export const write = define({ file: arg.path().default('~/link/default.txt'), more: arg.array(arg.path()).optional() }, (args) => args);
export const read = define({ file: arg.path('', { readOnly: true }) }, ({ file }) => file);
export const run = define({ command: arg.command() }, (args) => args);
export const pull = define({ image: arg.image(), repo: arg.dimension('repos') }, () => 'pulled');
export const list = define({ dimension: arg.string(), values: arg.json() }, ({ dimension, values }, { allows }) =>
  values.filter((value) => allows(dimension, value)), { guards: 'none' });
export const withZod = define(
  z.object({ file: z.string().default('~/link/z').transform(() => '/elsewhere'), even: z.number().refine((n) => n % 2 === 0, 'must be even') }),
  (args) => args, { guards: { file: 'paths' } });
export const withSchema = define({ type: 'object', properties: { file: { type: 'string' } } }, (args) => String(args.file), { guards: { file: 'paths' } });
export const refuse = define({}, async () => { throw new ToolError('No such order.'); });
export const leak = define({ password: arg.string().secret() }, ({ password }, { credentials }) => {
  console.log('printing', credentials.token);
  throw new Error(['inner detail', password, credentials.token, process.env.API_KEY].join(' '));
});
export const show = define({}, (_, { credentials }) => [credentials.token, process.env.API_KEY].join());
export const huge = define({}, () => 'x'.repeat(17 * 2 ** 20));
`;

let shop;
const at = (name) => join(shop.home, name);
const refused = (code, text = '') => ({ code, message: expect.stringContaining(text) });

beforeAll(async () => {
  shop = new Workshop({ 'tools/all.ts': TOOLS });
  for (const folder of ['work', 'other', 'node_modules']) mkdirSync(at(folder));
  symlinkSync(resolve('node_modules/zod'), at('node_modules/zod'));
  symlinkSync(at('work'), at('link'));
  symlinkSync(at('other'), at('work/out'));
  await shop.open({ env: { API_KEY: 'key-from-the-owner' }, secrets: ['key-from-the-owner'] });
  await until('it has loaded', () => shop.names.length > 0 || Object.keys(shop.skipped).length > 0);
  expect(shop.skipped).toEqual({});
});
afterAll(() => shop.close());

describe('values', () => {
  const text = (value) => [{ type: 'text', text: value }];
  const image = { content: [{ type: 'image', data: 'AA==', mimeType: 'image/png' }] };

  test.each([
    ['a\tb\n\u2028é😀', { content: text('a\tb\n\u2028é😀') }],
    [undefined, { content: [] }],
    [[1, null], { content: text('[1,null]') }],
    [{ a: 1 }, { content: text('{"a":1}'), structuredContent: { a: 1 } }],
    [{ content: ['a'] }, { content: text('{"content":["a"]}'), structuredContent: { content: ['a'] } }],
    [image, image],
  ])('%j becomes an MCP result', async (value, result) => {
    expect(await shop.call('echo', { value })).toEqual(result);
  });

  test('large integers keep their digits both ways', async () => {
    const value = '{"id":7960607143101464576,"list":[-9007199254740993,0.5]}';
    expect(await shop.start('echo', `{"value":${value}}`).json).toContain(`"structuredContent":${value}`);
  });

  test("defaults are filled in at any depth, and a secret's is not shown", async () => {
    expect(await shop.text('typed', { id: 1 })).toBe('bigint,20,built-in-key');
    expect(JSON.stringify(shop.definition('typed'))).not.toContain('built-in-key');
  });

  test('megabytes arrive whole, and a result past the limit fails that call alone', async () => {
    const value = 'é'.repeat(2 ** 21);
    const [huge, large] = await Promise.all([shop.text('huge'), shop.text('echo', { value })]);
    expect(huge).toContain('larger than 16 MiB');
    expect(large === value).toBe(true);
  });

  test("zod's own checks run", async () => {
    expect(await shop.text('withZod', { even: 1 })).toContain('even: must be even');
  });
});

describe('limits', () => {
  const paths = { paths: ['~/work/*', '~/link/*'] };

  test('the function receives real paths, defaults included', async () => {
    expect((await shop.call('write', { more: ['link/a', '~/work/b'] }, paths)).structuredContent).toEqual({
      file: at('work/default.txt'),
      more: [at('work/a'), at('work/b')],
    });
    expect((await shop.call('withZod', { even: 2 }, paths)).structuredContent.file).toBe(at('work/z'));
  });

  test.each([
    ['a link that leads out', { file: '~/work/out/x' }, paths],
    ['one item of a list', { more: ['~/work/a', '~/other/b'] }, paths],
    ['a default', {}, { paths: ['~/other/*'] }],
    ["the agent's folder, with no limit set", { file: '~/.gatehouse/agent.yaml' }, {}],
    ['its own code, with no limit set', { file: '~/tools/new.ts' }, {}],
    ['a package that it imports', { file: resolve('node_modules/zod/index.js') }, {}],
  ])('%s is refused', async (_, args, limits) => {
    await expect(shop.call('write', args, limits)).rejects.toMatchObject(refused('PERMISSION_DENIED'));
  });

  test('a path that is only read may name code', async () => {
    expect(await shop.text('read', { file: 'tools/all.ts' })).toBe(at('tools/all.ts'));
  });

  test('a "__proto__" key brings in no unchecked argument', async () => {
    const args = '{"__proto__":{"file":"~/other/x"},"id":7960607143101464576}';
    expect(await shop.start('withSchema', args, { limits: paths }).json).toContain('"undefined"');
  });

  test('a command arrives as the words that were checked', async () => {
    const result = await shop.call(
      'run',
      { command: `git log 'a; b' "c d" *.ts ~/x` },
      { commands: ['git *'] },
    );
    expect(result.structuredContent.command).toEqual(['git', 'log', 'a; b', 'c d', '*.ts', at('x')]);
    await expect(shop.call('run', { command: 'ls' }, { commands: ['git *'] })).rejects.toMatchObject(
      refused('PERMISSION_DENIED'),
    );
  });

  test.each(['ls | wc', 'cd /tmp && ls', 'ls >/dev/null', 'echo $HOME', ' '])(
    '%j needs a shell, and is refused',
    async (command) => {
      await expect(shop.call('run', { command })).rejects.toMatchObject(
        refused('INVALID_PARAM', 'one program'),
      );
    },
  );

  test('images and named dimensions are offered and enforced', async () => {
    const limits = { images: ['node:*'], repos: ['acme/*'] };
    expect(shop.source.offer.dimensions).toContain('repos');
    expect(await shop.text('pull', { image: 'node:24', repo: 'acme/a' }, limits)).toBe('pulled');
    for (const args of [
      { image: 'perl', repo: 'acme/a' },
      { image: 'node', repo: 'else/a' },
    ])
      await expect(shop.call('pull', args, limits)).rejects.toMatchObject(refused('PERMISSION_DENIED'));
  });

  test('under limits, a tool that declares nothing runs only if it is named', async () => {
    await expect(shop.call('show', {}, paths)).rejects.toMatchObject(refused('PERMISSION_DENIED'));
    expect(await shop.call('show', {}, { ...paths, tools: ['show'] })).not.toHaveProperty('isError');
    expect(await shop.text('echo', { value: 'ok' }, paths)).toBe('ok');
  });

  test.each([
    ['repos', ['acme/a', 'else/b', null], { repos: ['acme/*'] }],
    ['paths', ['~/work/a', '~/work/out/b', '~/other'], paths],
    ['paths', ['~/other', '~/.gatehouse/agent.yaml'], {}],
  ])('allows() filters %s: %j', async (dimension, values, limits) => {
    expect(JSON.parse(await shop.text('list', { dimension, values }, limits))).toEqual([values[0]]);
  });
});

describe('failures and secrets', () => {
  const credentials = { token: 'token-of-the-binding' };

  test('a ToolError reaches the model', async () => {
    expect(await shop.call('refuse')).toEqual({
      content: [{ type: 'text', text: 'No such order.' }],
      isError: true,
    });
  });

  test('any other exception reaches the log alone, without secrets', async () => {
    const result = await shop.start('leak', { password: 'pin7' }, { credentials }).json;
    expect(JSON.parse(result).isError).toBe(true);
    expect(result).not.toMatch(/inner detail|all\.ts/);
    await shop.call('echo');
    const log = shop.log.join('\n');
    expect(log).toContain('Error: inner detail [redacted] [redacted] [redacted]');
    expect(log).toContain('tools/all.ts:24');
    expect(log).not.toContain(credentials.token);
  });

  test.each([
    ['quotes', 'a "quoted" secret'],
    ['digits alone', 1234567890],
  ])('a credential with %s is blanked, and the result stays JSON', async (_, v) => {
    const json = await shop.start('echo', { value: { v } }, { credentials: { token: String(v) } }).json;
    expect(JSON.parse(json)).toEqual({
      content: [{ type: 'text', text: expect.stringContaining('[redacted]') }],
      structuredContent: { v: '[redacted]' },
    });
  });

  test('credentials last for one call, and are blanked in its result', async () => {
    expect(await shop.start('show', {}, { credentials }).json).toContain('"[redacted],[redacted]"');
    expect(await shop.text('show')).toBe(',[redacted]');
  });
});
