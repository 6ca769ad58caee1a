import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { defer } from '#testing/harness';

const REPOSITORIES = [
  { id: 1, full_name: 'acme/app' },
  { id: 2, full_name: 'acme/site' },
  { id: 3, full_name: 'rival/secret' },
  { id: 4, full_name: 'acme/app-fork', source: { id: 1 } },
];

/** Old names, with the ids that they now lead to. */
const RENAMED = { 'acme/old-site': 2, 'acme/given-away': 3 };

const user = { login: 'octocat', id: 1 };
const times = { created_at: '2026-01-01T00:00:00Z', updated_at: '2026-01-02T00:00:00Z' };
const notFound = [404, { message: 'Not Found' }];

/** The part of GitHub's REST API that the plugin uses, under an Enterprise Server's path, on loopback. */
export class GitHubMock {
  url = '';
  requests = [];
  /** Answers to give before any other, each `[status, body, headers]`, or `'drop'`. */
  planned = [];
  diff = 'diff --git a/a.txt b/a.txt\n+one\n';
  private threads = [];
  private remarks = [];

  constructor(private readonly tokens: string[]) {}

  async start() {
    const server = createServer(async (request, response) => {
      const url = new URL(request.url, this.url);
      const sent = await readBody(request);
      const seen = {
        method: request.method,
        path: url.pathname.replace('/api/v3', ''),
        query: Object.fromEntries(url.searchParams),
        headers: request.headers,
        body: sent ? JSON.parse(sent) : undefined,
      };
      this.requests.push(seen);
      const answer = this.planned.shift() ?? this.answer(seen);
      if (answer === 'drop') return void response.destroy();
      const [status, body, headers] = answer;
      response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    defer(() => server.close().closeAllConnections());
    this.url = `http://127.0.0.1:${(server.address() as any).port}/api/v3`;
    return this;
  }

  add(repo, fields) {
    const number = this.threads.filter((thread) => thread.repo === repo).length + 1;
    const thread = {
      repo,
      number,
      state: 'open',
      user,
      labels: [],
      assignees: [],
      body: null,
      html_url: `https://github.example/${repo}/issues/${number}`,
      repository_url: `${this.url}/repos/${repo}`,
      ...times,
    };
    this.threads.push(thread);
    return this.change(thread, fields);
  }

  private change(thread, { labels, assignees, head, base, ...plain }) {
    return Object.assign(
      thread,
      plain,
      labels && { labels: labels.map((name) => ({ name })) },
      assignees && { assignees: assignees.map((login) => ({ login })) },
      head && { head: { label: head, sha: 'c0ffee' }, merged_at: null, pull_request: {} },
      base && { base: { ref: base } },
    );
  }

  private answer(request) {
    const { method, path, query, headers, body } = request;
    if (!headers['user-agent']) return [403, 'Request forbidden by administrative rules.'];
    if (headers['x-github-api-version'] !== '2022-11-28')
      return [400, { message: 'Not a supported version' }];
    if (!this.tokens.some((token) => headers.authorization === `Bearer ${token}`))
      return [401, { message: 'Bad credentials' }];
    if (path === '/search/issues') return this.search(query.q);

    const [, name, id, rest] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(path) ?? [];
    const moved = (to) => [method === 'GET' ? 301 : 307, { message: 'Moved' }, { location: this.url + to }];
    if (RENAMED[name]) return moved(`/repositories/${RENAMED[name]}${rest}`);
    const repo = REPOSITORIES.find((one) => one.full_name === name?.toLowerCase() || one.id === Number(id));
    if (!repo) return notFound;
    if (!rest) return [200, repo];

    const [, kind, number, part] = rest.split('/');
    const threads = this.threads.filter(
      (thread) => thread.repo === repo.full_name && (kind === 'issues' || thread.pull_request),
    );
    if (!number && method === 'POST') return [201, this.add(repo.full_name, body)];
    const list = (items) => this.page(`/repositories/${repo.id}${rest}`, query, items);
    if (!number) return list(threads.filter(({ state }) => [state, 'all'].includes(query.state ?? 'open')));

    const thread = threads.find((one) => one.number === Number(number));
    if (!thread) return notFound;
    if (thread.transferredTo) return moved(thread.transferredTo + (part ? `/${part}` : ''));
    if (!part && method === 'PATCH') return [200, this.change(thread, body)];
    if (!part) return [200, headers.accept === 'application/vnd.github.diff' ? this.diff : thread];
    if (part === 'files')
      return list([{ filename: 'a.txt', status: 'added', additions: 1, deletions: 0, patch: '+one' }]);
    if (method === 'GET') return list(this.remarks.filter((remark) => remark.path_of_list === path));
    const remark = (at, fields) => {
      const made = {
        path_of_list: at,
        id: this.remarks.length + 1,
        user,
        html_url: thread.html_url,
        ...fields,
      };
      this.remarks.push(made);
      return made;
    };
    if (part === 'comments') return [201, remark(path, { ...times, ...body })];
    for (const comment of body.comments ?? []) remark(path.replace(/reviews$/, 'comments'), comment);
    const state = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' }[
      body.event
    ];
    return [200, remark(path, { body: body.body, state })];
  }

  /** As for a long list: a later page needs the `after` of its link. */
  private page(path, query, items) {
    const [size, page] = [Number(query.per_page ?? 30), Number(query.page ?? 1)];
    if (page > 1 && query.after !== `Y3Vy+${page}==`)
      return [422, { message: 'Pagination with the page parameter is not supported for large datasets' }];
    const link = (to, rel) =>
      `<${this.url}${path}?${new URLSearchParams({ ...query, page: to, after: `Y3Vy+${to}==` })}>; rel="${rel}"`;
    const links = [page > 1 && link(page - 1, 'prev'), items.length > page * size && link(page + 1, 'next')];
    return [200, items.slice((page - 1) * size, page * size), { link: links.filter(Boolean).join(', ') }];
  }

  /** More lenient than GitHub: a `repo:` widens the search wherever it stands, and an old name leads to the new. */
  private search(q) {
    const repos = [...q.matchAll(/repo:([\w./-]+)/g)].map(
      ([, name]) => REPOSITORIES.find(({ id }) => id === RENAMED[name])?.full_name ?? name,
    );
    const word = /(?:^| )"([^"]+)"/.exec(q)?.[1] ?? '';
    const items = this.threads.filter(
      ({ repo, title, pull_request }) =>
        repos.includes(repo) &&
        title.includes(word) &&
        q.includes(pull_request ? 'is:pull-request' : 'is:issue'),
    );
    return [200, { total_count: items.length, incomplete_results: false, items }];
  }
}
