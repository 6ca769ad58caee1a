import { createBot, startServer } from '#testing/harness';
import { scriptedAgent, tool } from '../server/support.js';
import { adminOf, CONTROL, failure } from './support.js';

let server, cli, agent;
const OFFER = {
  dimensions: ['repos'],
  hints: [{ dimension: 'repos', description: 'Repositories', example: 'acme/*' }],
  credentials: [{ name: 'token', description: 'A token', required: true }],
};

beforeAll(async () => {
  server = await startServer();
  cli = adminOf(server);
  agent = await scriptedAgent(server);
  await agent.register([tool('echo')], OFFER);
});

test("a credential and a source's own dimension, from create to delete", async () => {
  const bot = await createBot(server);
  const place = [bot.name, agent.resource.id];
  const sent = async () => (await bot.call('echo'), JSON.parse(agent.calls.at(-1).credentialsJson).token);
  expect(await cli.run('credentials', 'create', 'ci')).toMatchObject(failure(2, '8 to 16384'));
  expect(await cli.pipe('\uFEFFfirst-value\r\n', 'credentials', 'create', 'ci')).toMatchObject({ code: 0 });

  const limits = ['--prefix', '', '--allow', 'repos=acme/*', '--allow', 'repos=a=b'];
  expect(await cli.text('bindings', 'create', ...place, ...limits, '--credential', 'token=CI')).toMatch(
    /^Repos: +acme\/\*\n +a=b$/m,
  );
  expect(await sent()).toBe('first-value');
  expect(await cli.json('bindings', 'update', ...place, '--tool', 'echo')).toMatchObject({
    repos: ['acme/*', 'a=b'],
  });
  expect(await cli.run('bindings', 'update', ...place, '--unrestricted', 'repo')).toMatchObject(
    failure(2, '"repo" is not a dimension'),
  );
  expect(await cli.run('bindings', 'update', ...place, '--credential', 'token=')).toMatchObject(
    failure(2, 'needs "token"'),
  );

  expect((await cli.pipe('two\nlines\n', 'credentials', 'replace', 'ci')).stdout).toContain(bot.name);
  expect(await cli.json('credentials', 'rotate-key')).toMatchObject({ credentials: 1 });
  expect(await sent()).toBe('two\nlines');
  expect(await cli.text('credentials', 'list')).toMatch(/^ci +1 /m);
  expect(await cli.run('credentials', 'delete', 'ci')).toMatchObject(failure(6, bot.name));
  await server.admin.call('deleteBot', { params: bot });
  expect(await cli.json('credentials', 'delete', 'ci')).toMatchObject({ deleted: true });
}, 60_000);

test("a source's failure is shown as text", async () => {
  await agent.register([], { failure: 'exited with 1\n\u001b[2Jno such module' });
  expect(await cli.text('resources', 'list')).toMatch(/disconnected.*exited with 1$/m);
  const shown = await cli.text('resources', 'show', agent.resource.id);
  expect(shown).toMatch(/^Failure: +exited with 1\n.*no such module$/m);
  expect(shown).toContain('repos: Repositories (such as acme/*)');
  expect(shown).not.toMatch(CONTROL);
});
