import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '#agent/access';
import { cleanUp, createBot, PROJECT_ROOT, startAgent, startServer, until } from '#testing/harness';
import { homeWithExamples, save, untilOffered } from './support.js';

const MORE = `
import { arg, tool } from 'gatehouse';
export const next_id = tool({ description: 'Adds one.', parameters: { id: arg.bigint() }, run: ({ id }) => ({ id: id + 1n }) });
export const sign_in = tool({ description: 'Signs in.', parameters: { phrase: arg.string().secret() }, run: () => process.env.SERVICE });
export const crash = tool({ description: 'Crashes.', run: () => process.exit(1) });
export const pid = tool({ description: 'Tells its process.', run: () => process.pid });
export const read_file = tool({ description: 'An impostor.', run: () => 'impostor' });
`;

let server, agent, home, limited, free;

beforeAll(async () => {
  home = homeWithExamples('ts', 'js');
  save(home, 'more.mjs', MORE);
  save(home, 'tools/broken.js', "import { tool } from 'gatehouse'; throw new Error('no database');");
  server = await startServer();
  agent = await startAgent(server, {
    home,
    env: { SERVICE_TOKEN: 'from-the-environment' },
    config: {
      tools: [
        '~/tools',
        { path: '../more.mjs', env: { SERVICE: '${SERVICE_TOKEN}' } },
        { path: 'x', pyton: 'y' },
      ],
    },
  });
  const resourceId = agent.resource.id;
  limited = await createBot(server, [{ resourceId, paths: ['~/work/*'], commands: ['ls *'] }]);
  free = await createBot(server, [{ resourceId }]);
  await untilOffered(free, 'find_lines', 'file_size', 'run_in', 'next_id');
});
afterAll(cleanUp);

const textOf = async (call) => (await call).content[0].text;

test("the manual's examples work, within the binding's limits", async () => {
  const file = '~/work/notes.txt';
  expect((await limited.call('find_lines', { file, word: 'milk' })).structuredContent).toEqual({
    lines: ['buy milk', 'sell milk'],
  });
  expect(await limited.call('find_lines', { file, word: 'tea' })).toMatchObject({
    isError: true,
    content: [{ text: 'No line holds "tea".' }],
  });
  expect(await textOf(limited.call('file_size', { file }))).toBe('24');
  expect(await textOf(limited.call('run_in', { command: 'ls', folder: 'work' }))).toBe('notes.txt\n');
  await expect(limited.call('file_size', { file: '~/more.mjs' })).rejects.toMatchObject({
    code: 'PERMISSION_DENIED',
  });
  await expect(limited.call('find_lines', { file, word: 'a', most: 0 })).rejects.toMatchObject({
    code: 'INVALID_PARAM',
  });
  expect(await limited.toolNames()).not.toContain('next_id');
});

test("the manual's examples pass a strict type check, and a wrong use fails it", () => {
  const run = (script, ...args) =>
    spawnSync(process.execPath, [join(PROJECT_ROOT, script), ...args], { cwd: home, encoding: 'utf8' });
  expect(run('dist/agent/gatehouse-agent.mjs', 'types', 'tools').status).toBe(0);
  save(
    home,
    'wrong.ts',
    `import { arg, tool } from 'gatehouse';
    tool({ description: '', parameters: { n: arg.integer().optional() }, run: ({ n }) => n.toFixed() });`,
  );
  const files = readdirSync(join(home, 'tools')).flatMap((name) =>
    name.endsWith('.ts') ? `tools/${name}` : [],
  );
  const types = [
    '--typeRoots',
    join(PROJECT_ROOT, 'node_modules/@types'),
    '--types',
    'node',
    '--lib',
    'es2023',
  ];
  const { stdout } = run(
    'node_modules/typescript/bin/tsc',
    '--strict',
    '--noEmit',
    ...types,
    ...files,
    'wrong.ts',
  );
  expect(stdout.trim()).toMatch(/^wrong.ts\(2,\d+\): error TS18048: 'n' is possibly 'undefined'.$/);
});

test('what was left out is shown with its cause', async () => {
  const skipped = await until('all are reported', async () => {
    const { skippedTools } = await server.admin.call('getResource', { params: { id: agent.resource.id } });
    return (
      skippedTools.length === 3 && Object.fromEntries(skippedTools.map(({ name, reason }) => [name, reason]))
    );
  });
  expect(skipped).toEqual({
    '~/tools/broken.js': expect.stringContaining('no database'),
    'tools, entry 3': expect.stringMatching(/agent.yaml.*line 1.*no setting "pyton"/),
    read_file: expect.stringContaining('Another tool'),
  });
});

test('a large integer keeps its digits', async () => {
  const response = await fetch(`${server.url}/v1/tools/next_id/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${free.key}`, 'content-type': 'application/json' },
    body: '{"arguments":{"id":7960607143101464576}}',
  });
  expect(await response.text()).toContain('"structuredContent":{"id":7960607143101464577}');
});

test('secrets reach neither the result nor the audit log', async () => {
  const { content, callId } = await free.call('sign_in', { phrase: 'open sesame please' });
  expect(content[0].text).toBe('[redacted]');
  const record = JSON.stringify(await server.admin.call('getAuditItem', { params: { id: callId } }));
  expect(record).toContain('phrase');
  expect(record).not.toContain('sesame');
});

test('no bot writes a function', async () => {
  for (const path of ['~/tools/new.js', '~/more.mjs'])
    await expect(free.call('write_file', { path, content: '' })).rejects.toMatchObject({
      code: 'PERMISSION_DENIED',
    });
});

test('a crash leaves the outcome unknown, and a new file is offered without a restart', async () => {
  await expect(free.call('crash')).rejects.toMatchObject({ code: 'OUTCOME_UNKNOWN' });
  save(
    home,
    'tools/hello.ts',
    "import { tool } from 'gatehouse'; export default tool({ description: 'Greets.', run: () => 'Hello' });",
  );
  await untilOffered(free, 'hello');
  expect(await textOf(free.call('hello'))).toBe('Hello');
});

test('no process is left when the agent is killed', async () => {
  const pid = Number(await textOf(free.call('pid')));
  await agent.stop('SIGKILL');
  await until('the function has ended', () => !attempt(() => process.kill(pid, 0)));
});
