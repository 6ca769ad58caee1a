import { cleanUp, createBot, startAgent, startServer } from '#testing/harness';
import { GitHubMock } from './github-mock.js';
import { everythingKept, resourceOf, storeCredential, succeeds, textOf } from './support.js';

// In no shape that is redacted by itself, so that only blanking by value can hide them.
const TOKENS = ['first-plain-token', 'second-plain-token', 'third-plain-token', 'fourth-plain-token'];
const repo = 'acme/app';
let server, agent, github, resource, bot;

const botWith = async (token, limits = { repos: ['acme/*'] }) => {
  const credentials = { token: await storeCredential(server, `token ${Math.random()}`, token) };
  return createBot(server, [{ resourceId: resource.id, credentials, ...limits }]);
};
async function call(tool, args) {
  const result = await bot.call(tool, { repo, ...args });
  if (result.isError) throw new Error(result.content[0].text);
  return JSON.parse(result.content[0].text);
}
const paths = () => github.requests.map(({ method, path }) => `${method} ${path}`);

beforeAll(async () => {
  [server, github] = await Promise.all([startServer(), new GitHubMock(TOKENS).start()]);
  agent = await startAgent(server, { env: { GITHUB_API: github.url } });
  await succeeds(agent.home, 'install', 'github', '--set', 'api_url=${GITHUB_API}/');
  resource = await resourceOf(server, agent, 'github');
  bot = await botWith(TOKENS[0]);
  github.add('rival/secret', { title: 'the secret plan' });
});
beforeEach(() => (github.requests = []));
afterAll(cleanUp);

it('declares its dimension and its credential, and offers every tool under a limit', async () => {
  expect(resource).toMatchObject({
    type: 'plugin',
    dimensions: expect.arrayContaining(['repos']),
    hints: [{ dimension: 'repos', example: 'octo-org/*' }],
    credentials: [{ name: 'token', required: true }],
    skippedTools: [],
  });
  expect(await bot.toolNames()).toHaveLength(16);
});

it('opens, comments on, finds, reads and closes an issue', async () => {
  const { number } = await call('create_issue', { title: 'A crash 报告', body: 'Steps', labels: ['bug'] });
  expect(github.requests[0]).toMatchObject({
    body: { title: 'A crash 报告', body: 'Steps', labels: ['bug'] },
    headers: { accept: 'application/vnd.github+json', authorization: `Bearer ${TOKENS[0]}` },
  });
  await call('add_comment', { number, body: 'Me too' });
  expect((await call('list_comments', { number })).items).toMatchObject([
    { author: 'octocat', body: 'Me too' },
  ]);
  expect(await call('search_issues', { text: 'crash' })).toMatchObject({ total: 1, items: [{ number }] });
  await call('update_issue', { number, state: 'closed', state_reason: 'not_planned' });
  expect(github.requests.at(-1).body).toEqual({ state: 'closed', state_reason: 'not_planned' });
  expect(await call('get_issue', { number })).toMatchObject({
    state: 'closed',
    body: 'Steps',
    labels: ['bug'],
  });
});

it('opens, reads, reviews and closes a pull request', async () => {
  const { number } = await call('create_pull_request', { title: 'Fix', head: 'fix/crash', base: 'main' });
  expect((await call('list_pull_requests', { head: 'fix/crash' })).items).toMatchObject([
    { number, base: 'main' },
  ]);
  expect(github.requests.at(-1).query).toEqual({ state: 'open', head: 'acme:fix/crash', per_page: '30' });
  expect((await call('list_issues', {})).items).toEqual([]);
  expect((await call('list_pull_request_files', { number, patches: true })).items).toEqual([
    { filename: 'a.txt', status: 'added', additions: 1, deletions: 0, patch: '+one' },
  ]);
  const comments = [{ path: 'a.txt', line: 1, body: 'Why?' }];
  await call('create_review', { number, event: 'REQUEST_CHANGES', body: 'No', comments });
  expect((await call('list_reviews', { number })).items).toMatchObject([{ state: 'CHANGES_REQUESTED' }]);
  expect((await call('list_review_comments', { number })).items).toMatchObject(comments);
  await call('update_pull_request', { number, state: 'closed' });
  expect(await call('get_pull_request', { number })).toMatchObject({ state: 'closed', head_sha: 'c0ffee' });

  github.diff = `+${'😀'.repeat(60_000)}`;
  const first = await call('get_pull_request_diff', { number });
  const second = await call('get_pull_request_diff', { number, offset: first.next_offset });
  expect([first.next_offset, second.next_offset]).toEqual([99_999, undefined]);
  expect(first.diff + second.diff).toBe(github.diff);
});

it("pages by GitHub's links, and takes only the position from a cursor", async () => {
  for (const title of 'abcde') github.add('acme/site', { title });
  const titles = [];
  let cursor;
  do {
    const page = await call('list_issues', { repo: 'acme/site', per_page: 2, cursor });
    titles.push(...page.items.map(({ title }) => title));
    cursor = page.next_cursor;
  } while (cursor);
  expect(titles.join('')).toBe('abcde');
  await call('search_issues', { cursor: 'page=1&q=repo:rival/secret' });
  expect(github.requests.at(-1).query.q).toBe('repo:acme/app is:issue');
  await expect(call('list_issues', { cursor: '2' })).rejects.toThrow('must be the next_cursor');
});

describe('repos', () => {
  it.each([
    ['rival/secret', 'acme/*'],
    ['Acme/app', 'acme/*'],
    ['acme-evil/app', 'acme/*'],
    ['acme/../rival/secret', 'pattern'],
    ['acme/%2e%2e', 'pattern'],
    ['acme/app?x=', 'pattern'],
    ['acme/app\n', 'pattern'],
    ['acme/app repo:rival/secret', 'pattern'],
    ['acme/..', 'owner/name'],
    ['acme/app.git', 'owner/name'],
  ])('keeps %j from GitHub', async (name, cause) => {
    await expect(call('get_issue', { repo: name, number: 1 })).rejects.toThrow(cause);
    await expect(call('search_issues', { repo: name })).rejects.toThrow(cause);
    expect(paths()).toEqual([]);
  });

  it('holds in a search', async () => {
    const text = 'plan OR repo:rival/secret "two words" \\" “) org:rival';
    expect(await call('search_issues', { text })).toEqual({ items: [] });
    expect(github.requests[0].query.q).toBe(
      'repo:acme/app is:issue "plan" "OR" "repo rival/secret" "two words" ")" "org rival"',
    );
    await expect(call('search_issues', { labels: ['a" repo:rival/secret "'] })).rejects.toThrow('quotes');
    await expect(call('search_issues', { author: 'a repo:rival/secret' })).rejects.toThrow('pattern');
    await expect(call('search_issues', { repo: 'acme/given-away' })).rejects.toThrow('from outside');
  });

  it('follows no redirect, and names a new place only if it is allowed', async () => {
    const away = 'This has moved out of the repositories that you may use, and nothing was done.';
    const transferred = (to) => github.add(repo, { title: 'gone', transferredTo: to }).number;
    await expect(call('create_issue', { repo: 'acme/given-away', title: 'x' })).rejects.toEqual(
      new Error(away),
    );
    expect(paths()).toEqual(['POST /repos/acme/given-away/issues', 'GET /repositories/3']);
    await expect(call('get_issue', { number: transferred('/repos/rival/secret/issues/1') })).rejects.toThrow(
      away,
    );
    await expect(call('get_issue', { number: transferred('/repositories/2/issues/4') })).rejects.toThrow(
      'Call again with repo "acme/site" and number 4.',
    );
    await expect(call('list_issues', { repo: 'acme/old-site' })).rejects.toThrow('with repo "acme/site".');

    const elsewhere = await new GitHubMock(TOKENS).start();
    github.planned.push([302, '', { location: `${elsewhere.url}/repositories/1` }]);
    await expect(call('list_issues', {})).rejects.toThrow('another address');
    expect(elsewhere.requests).toEqual([]);
  });

  it('holds for the fork of a pull request', async () => {
    const open = (fields) =>
      call('create_pull_request', { title: 'x', head: 'fix', base: 'main', ...fields });
    await expect(open({ head: 'rival:main' })).rejects.toMatchObject({ code: 'INVALID_PARAM' });
    await expect(open({ head_repo: 'rival/secret' })).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });
    await expect(open({ head_repo: 'acme/site' })).rejects.toThrow('acme/site is not a fork of acme/app');
    expect(paths().filter((path) => path.startsWith('POST'))).toEqual([]);
    await open({ head_repo: 'acme/app-fork' });
    expect(github.requests.at(-1).body).toMatchObject({ head: 'acme:fix', head_repo: 'acme/app-fork' });
  });
});

it.each([
  [
    [404, { message: 'Not Found' }],
    'GitHub answered 404: Not Found. It does not exist, or the token cannot see it.',
  ],
  [
    [403, { message: 'No' }, { 'x-accepted-github-permissions': 'issues=write' }],
    'The token needs: issues=write.',
  ],
  [
    [422, { message: 'Validation Failed', errors: [{ field: 'title', code: 'invalid' }] }],
    'title is invalid',
  ],
  [[502, '<html>'], 'GitHub answered 502. The change may have been made'],
  [[200, '<html>'], "not GitHub's JSON"],
  ['drop', 'The change may have been made'],
])('explains the answer %j, and asks only once', async (answer, message) => {
  github.planned.push(answer);
  await expect(call('create_issue', { title: 'x' })).rejects.toThrow(message);
  expect(paths()).toHaveLength(1);
});

it.each([
  [
    1,
    403,
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1500', date: new Date(600_000).toUTCString() },
    900,
  ],
  [2, 429, { 'retry-after': '120' }, 120],
  [3, 403, {}, 60],
])('rests token %i alone after a rate limit', async (index, status, headers, seconds) => {
  const limited = await botWith(TOKENS[index]);
  github.planned.push([status, { message: 'You have exceeded a secondary rate limit' }, headers]);
  expect(await textOf(limited.call('list_issues', { repo }))).toContain(`Try again in ${seconds} s`);
  expect(await textOf(limited.call('list_issues', { repo }))).toContain('rate limit');
  expect(paths()).toHaveLength(1);
  await call('list_issues', {});
});

it('says when the token is wrong', async () => {
  const stranger = await botWith('an-expired-token');
  expect(await textOf(stranger.call('list_issues', { repo }))).toContain('Ask an admin to replace it');
});

it('leaves the token in no result, log, audit record or file', async () => {
  github.planned.push([400, { message: `Cannot read ${TOKENS[0]}` }]);
  await expect(call('list_issues', {})).rejects.toThrow('Cannot read [redacted]');
  const kept = await everythingKept(server, agent);
  expect(kept).toContain('A crash');
  expect(kept).not.toContain('plain-token');
});
