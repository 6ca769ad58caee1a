import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '#testing/harness';
import { Workshop } from './testing/workshop.js';

const python = process.env.TEST_PYTHON ?? 'python3';
const fixture = (name) => readFileSync(new URL(`testing/${name}`, import.meta.url), 'utf8');

let shop;
const at = (name) => join(shop.home, name);
const settled = (count) =>
  until('all have loaded', () => shop.names.length + Object.keys(shop.skipped).length >= count);

describe.each([
  ['evaluated', ''],
  ['postponed', 'from __future__ import annotations\n'],
])('%s hints', (_, header) => {
  beforeAll(async () => {
    shop = await new Workshop({ 'hints.py': header + fixture('hints.py') }).open({
      label: 'hints.py',
      python,
    });
    await settled(1);
    expect(shop.skipped).toEqual({});
  });
  afterAll(() => shop.close());

  test('give the schema', () => {
    const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
    const object = (properties, required) => ({
      type: 'object',
      properties,
      required,
      additionalProperties: false,
    });
    const node = object({ name: string, children: { type: 'array', items: { $ref: '#/$defs/Node' } } }, [
      'name',
    ]);
    expect(shop.definition('everything')).toEqual({
      name: 'everything',
      description: 'Shows what arrived.\n\nReturns:\n    Each value.',
      inputSchema: {
        ...object(
          {
            count: { ...integer, minimum: 1, description: 'How many, on two lines.' },
            either: { anyOf: [integer, { type: 'array', items: string }] },
            colour: { ...string, enum: ['red', 'green'], default: 'red' },
            mode: { ...string, enum: ['a', 'b'], default: 'a', description: 'Which: a or b.' },
            ratio: { anyOf: [{ type: 'number' }, { type: 'null' }] },
            scores: { anyOf: [{ type: 'object', additionalProperties: integer }, { type: 'null' }] },
            pair: {
              type: 'array',
              prefixItems: [integer, string],
              minItems: 2,
              maxItems: 2,
              default: [0, ''],
            },
            place: { anyOf: [object({ city: string, zip: string }, ['city']), { type: 'null' }] },
            tree: { anyOf: [node, { type: 'null' }] },
            day: { ...string, format: 'date', default: '2020-01-02' },
            token: string,
            free: { default: 5 },
          },
          ['count', 'either'],
        ),
        $defs: { Node: node },
      },
    });
    expect(shop.source.offer.tools[0].secretArguments).toEqual(['token']);
  });

  test('give the values that were hinted', async () => {
    const args =
      '{"count":2.0,"either":["x"],"colour":"green","ratio":1,"pair":[1,"b"],"tree":{"name":"a","children":[{"name":"b"}]},"day":"2024-02-29"}';
    expect(JSON.parse(await shop.start('everything', args).json).content[0].text).toBe(
      "2 ['x'] <Colour.GREEN: 'green'> 1.0 (1, 'b') Node(name='a', children=[Node(name='b', children=[])]) datetime.date(2024, 2, 29)",
    );
    expect(await shop.text('everything', { count: 1, either: 1, day: 'soon' })).toContain(
      '"day" is not valid',
    );
  });

  test.each(['numpy_style', 'sphinx_style'])('%s describes arguments', (name) => {
    expect(shop.definition(name)).toMatchObject({
      description: expect.stringMatching(/^Adds\.(?!.*first)/s),
      inputSchema: {
        properties: { a: { description: 'The first, continued.' }, b: { description: 'The second.' } },
      },
    });
  });

  test('results of other types become JSON', async () => {
    expect((await shop.call('rich')).structuredContent).toEqual({
      node: { name: 'é', children: [] },
      values: ['red', '2020-01-02', [1], null, '\ud800'],
    });
  });
});

describe('calls', () => {
  beforeAll(async () => {
    shop = await new Workshop({ 'tools/calls.py': fixture('calls.py') }).open({ python }, { cancelMs: 1000 });
    await settled(1);
    expect(shop.skipped).toEqual({});
  });
  afterAll(() => shop.close());

  test('large integers and odd text survive, past a print', async () => {
    const value = '{"id":7960607143101464576,"text":"é\u2028\\t😀"}';
    expect(await shop.start('echo', `{"value":${value}}`).json).toContain(`"structuredContent":${value}`);
    await until('the print is logged', () => shop.log.includes('tools/calls.py printed: echoing'));
  });

  test('marked arguments are checked, and arrive as they were checked', async () => {
    const limits = { paths: ['~/work/*'], commands: ['git *'], images: ['node'] };
    expect((await shop.call('marked', { image: 'node' }, limits)).structuredContent).toEqual({
      file: at('work/out.txt'),
      is_path: true,
      command: ['git', 'log', 'a b'],
    });
    for (const args of [
      { file: '~/x' },
      { command: 'ls' },
      { image: 'perl' },
      { inputs: ['~/work/a', '~/b'] },
    ])
      await expect(shop.call('marked', { image: 'node', ...args }, limits)).rejects.toMatchObject({
        code: 'PERMISSION_DENIED',
      });
    expect(await shop.text('visible', { repos: ['acme/a', 'else/b'] }, { repos: ['acme/*'] })).toBe(
      '["acme/a"]',
    );
  });

  test('plain functions run side by side', async () => {
    const results = await Promise.all(Array.from({ length: 40 }, () => shop.text('meet')));
    expect(new Set(results).size).toBe(40);
  });

  test('only a ToolError reaches the model', async () => {
    expect(await shop.call('fail', { how: 'politely' })).toMatchObject({
      content: [{ text: 'No such order.' }],
      isError: true,
    });
    for (const how of ['badly', 'exit']) {
      const result = await shop.start('fail', { how }, { credentials: { token: 'token-of-the-binding' } })
        .json;
      expect(JSON.parse(result)).toMatchObject({
        content: [{ text: expect.stringContaining('The tool failed') }],
        isError: true,
      });
    }
    expect(shop.log.join('\n')).toMatch(/calls.py", line \d+, in fail.*RuntimeError: inner \[redacted\]/s);
  });

  test.each([
    ['wait', true],
    ['wait_async', true],
    ['spin', false],
    ['spin_async', false],
  ])('%s reports progress, and ends on a cancel (same process: %s)', async (name, isSame) => {
    const before = await shop.text('pid');
    const call = shop.start(name);
    expect(await call.progress).toMatchObject({ progress: 1 });
    call.cancel();
    await call.json;
    expect((await shop.text('pid')) === before).toBe(isSame);
  });

  test('a crash interrupts its call, and the next call works', async () => {
    await expect(shop.call('fail', { how: 'crash' })).rejects.toMatchObject({ reason: 'lost' });
    expect(await shop.text('echo', { value: 'back' })).toBe('back');
  });
});

describe('files', () => {
  const IMPORT = 'from gatehouse import *\n';
  afterEach(() => shop.close());

  test('siblings import, shadow nothing, and are reloaded', async () => {
    shop = await new Workshop({
      'tools/json.py': `\uFEFFimport json, word\r\nfrom .lib import more\r\nfrom other import second\r\nfrom gatehouse import tool\r\n@tool\r\ndef first():\r\n  return json.dumps([word.WORD, more.MORE])\r\n`,
      'tools/other.py': `${IMPORT}@tool\ndef second():\n  return 2\n`,
      'tools/word.py': 'WORD = 1',
      'tools/lib/more.py': 'MORE = 2',
      'tools/script.py': "open('ran', 'w')",
    }).open({ python });
    await settled(2);
    expect([shop.names, shop.skipped]).toEqual([['first', 'second'], {}]);
    expect(await shop.text('first')).toBe('[1, 2]');
    shop.save('tools/word.py', 'WORD = 3');
    await until('the edit shows', async () => (await shop.text('first')) === '[3, 2]');
    expect(['tools/ran', 'tools/__pycache__'].map(at).filter(existsSync)).toEqual([]);
  });

  test('mistakes are named', async () => {
    shop = await new Workshop({
      'tools/a.py': `${IMPORT}@tool\ndef a(:\n`,
      'tools/b.py': `${IMPORT}import not_installed, tool\n`,
      'tools/c.py': `${IMPORT}@tool\ndef c(data: bytes): pass\n`,
      'tools/d.py': `${IMPORT}@tool\ndef d(files: dict[str, Path]): pass\n`,
      'tools/e.py': `${IMPORT}@tool\ndef e(x: "Unknown"): pass\n`,
    }).open({ python });
    await settled(5);
    expect(Object.values(shop.skipped)).toEqual([
      expect.stringMatching(/a.py", line 3.*SyntaxError/s),
      expect.stringContaining("No module named 'not_installed'"),
      'In c, parameter data: bytes has no JSON form.',
      expect.stringContaining('must be an argument, or a list of them'),
      expect.stringContaining('the hint Unknown cannot be evaluated'),
    ]);
  });

  test("a virtual environment's packages import, and bots cannot write them", async () => {
    shop = new Workshop({
      'tools/a.py': `${IMPORT}import installed\n@tool\ndef a() -> "str | None":\n  return installed.NAME\n`,
    });
    execFileSync(python, ['-m', 'venv', '--without-pip', at('venv')]);
    const program = at('venv/bin/python');
    const packages = execFileSync(program, ['-c', 'import site; print(site.getsitepackages()[0], end="")'], {
      encoding: 'utf8',
    });
    shop.save(join(packages.slice(shop.home.length), 'installed.py'), 'NAME = "from the venv"');
    await shop.open({ python: program });
    await settled(1);
    expect(await shop.text('a')).toBe('from the venv');
    expect(shop.machine.protection.keeps(join(packages, 'new.pth'))).toBe(true);
  });

  test('a missing interpreter is named', async () => {
    shop = new Workshop({ 'a.py': '' });
    await shop.open({ label: 'a.py', python: at('gone/bin/python') });
    expect(shop.skipped['a.py']).toMatch(/^Install Python 3.9.*gone\/bin\/python/s);
  });
});
