import { homedir } from 'node:os';
import { Machine, Protection } from '#agent/access';
import { parseConfig } from '#agent/config';
import { readEntries } from './entries.js';
import { planFunctions } from './plan.js';

const host = { platform: 'linux', home: homedir(), cwd: '/' };
const newMachine = () =>
  new Machine({ host, ownerLimits: {}, waiveConfinement: false, passEnv: [] }, new Protection(() => [], []));
const configOf = (tools) =>
  parseConfig(
    '/nowhere/agent.yaml',
    `platform_url: https://example.com\nagent_key: ak_${'0'.repeat(48)}\ntools: ${tools}\n`,
  );
const read = (tools) => readEntries(configOf(tools).sections.tools, newMachine());

beforeAll(() => void (process.env.FUNCTIONS_SPEC = 'from-outside'));

test.each([
  './t',
  '[t]',
  '[" t/ ", ""]',
  '{ path: t }',
  '\r\n  -\r\n  - path: t  \r\n    python:\r\n    env:\r\n',
])('%j is one entry', (tools) =>
  expect(read(tools)).toEqual([{ label: expect.any(String), path: '/nowhere/t', env: {}, secrets: [] }]),
);

test.each(['', '[]', '~', 'null'])('%j starts nothing', (tools) => {
  expect(planFunctions(configOf(tools), newMachine())).toEqual([]);
});

test.each([
  ['python3.12', { python: 'python3.12', env: {} }],
  ['env/bin/python', { python: '/nowhere/env/bin/python', env: {} }],
  [
    '.venv',
    {
      python: '/nowhere/.venv/bin/python',
      env: { VIRTUAL_ENV: '/nowhere/.venv', PATH: expect.stringMatching('^/nowhere/.venv/bin:') },
    },
  ],
])('python: %s', (python, entry) => {
  expect(read(`[{ path: t, python: ${python} }]`)).toMatchObject([entry]);
});

test('values from the environment, and those named like secrets, are secret', () => {
  expect(
    read('[{ path: t, env: { A: "x ${FUNCTIONS_SPEC}", API_KEY: written-here, MODE: production } }]'),
  ).toMatchObject([
    { env: { A: 'x from-outside', MODE: 'production' }, secrets: ['from-outside', 'written-here'] },
  ]);
});

test.each([
  ['{ path: t, env: { A: "${NOT_SET_ANYWHERE}" } }', 'NOT_SET_ANYWHERE is not set'],
  ['{ path: t, env: [A] }', 'env must be a map'],
  ['{ path: t, memory_limit_mb: 1GB }', 'memory_limit_mb must be a whole number'],
  ['{ python: x }', 'path must name a file or folder'],
  ['[nested]', 'must be a path, or a map'],
])('the mistake in %s names its line, and spares the other entries', (entry, cause) => {
  expect(read(`\n  - good\n  - ${entry}`)).toMatchObject([
    { path: '/nowhere/good' },
    { name: 'tools, entry 2', reason: expect.stringMatching(new RegExp(`line 5.*${cause}`)) },
  ]);
});

test('an entry inside another is left to itself, and all are protected before they open', () => {
  const machine = newMachine();
  const plans = planFunctions(configOf('[t, t/, { path: t/special, python: env }]'), machine);
  expect(plans.map(({ settings }) => settings.others)).toEqual([['/nowhere/t/special'], []]);
  expect(
    ['t/new.py', 'env/lib/x.pth', 'else'].map((path) => machine.protection.keeps(`/nowhere/${path}`)),
  ).toEqual([true, true, false]);
});
