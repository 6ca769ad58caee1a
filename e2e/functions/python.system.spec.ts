import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cleanUp, createBot, startAgent, startServer } from '#testing/harness';
import { homeWithExamples, untilOffered } from './support.js';

afterAll(cleanUp);

test("the manual's Python example works in a virtual environment", async () => {
  const home = homeWithExamples('python');
  execFileSync(process.env.TEST_PYTHON ?? 'python3', ['-m', 'venv', '--without-pip', join(home, '.venv')]);
  const server = await startServer();
  const agent = await startAgent(server, {
    home,
    config: { tools: [{ path: '~/tools', python: '~/.venv' }] },
  });
  const bot = await createBot(server, [{ resourceId: agent.resource.id, paths: ['~/work/*'] }]);
  await untilOffered(bot, 'common_words');

  const result = await bot.call('common_words', { files: ['work/notes.txt'], most: 2 });
  expect(result.structuredContent).toEqual({ milk: 2, buy: 1 });
  await expect(bot.call('common_words', { files: ['~/tools/words.py'] })).rejects.toMatchObject({
    code: 'PERMISSION_DENIED',
  });
});
