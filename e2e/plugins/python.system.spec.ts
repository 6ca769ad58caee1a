import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, startAgent, startServer } from '#testing/harness';
import { plugin, resourceOf, storeCredential, succeeds, textOf, writeFiles } from './support.js';

afterAll(cleanUp);

it('runs a Python plugin in the virtual environment that its owner names', async () => {
  const server = await startServer();
  const agent = await startAgent(server);
  const { home } = agent;
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(home, 'env')]);
  const packages = execFileSync(join(home, 'env/bin/python'), [
    '-c',
    'import site; print(site.getsitepackages()[0])',
  ]);
  writeFiles(packages.toString().trim(), { 'only_in_env.py': '' });
  await succeeds(home, 'init', 'hello', '--python');
  appendFileSync(join(home, 'hello/main.py'), '\nimport only_in_env\n');

  expect((await plugin(home, 'pack', 'hello')).output).toContain("No module named 'only_in_env'");
  await succeeds(home, 'pack', 'hello', '--python', './env');
  await succeeds(home, 'install', 'hello.mst', '--python', './env', '--set', 'greeting=Hi');

  const resource = await resourceOf(server, agent, 'hello');
  const credentials = { token: await storeCredential(server, 'hello', 'a long token') };
  const bot = await createBot(server, [{ resourceId: resource.id, teams: ['support-*'], credentials }]);
  expect(await textOf(bot.call('greet', { team: 'support-eu' }))).toBe('Hi, support-eu, from a member.');
  await expect(bot.call('greet', { team: 'board' })).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });

  const writer = await createBot(server, [{ resourceId: agent.resource.id }]);
  await expect(writer.call('write_file', { path: '~/env/pyvenv.cfg', content: '' })).rejects.toThrow(
    'is protected',
  );
});
