import { type Context, ToolError } from 'gatehouse';
import { explainFailure } from './failures.js';
import { noteRateLimit, requireNoRateLimit } from './rate-limits.js';

/** GitHub Enterprise Server has this version too. */
const API_VERSION = '2022-11-28';

/** GitHub gives up on a request after 10 seconds. */
const TIMEOUT_MS = 25_000;

export const REPO_PATTERN = '^[A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9._-]+$';

type Query = Record<string, string | number | undefined>;

interface Request {
  method?: 'POST' | 'PATCH';
  query?: Query;
  body?: object;
  accept?: string;
}

export interface Paging {
  per_page?: number;
  cursor?: string;
}

/** Every request's path starts here, so the name that the binding allowed is the one that GitHub sees. */
export function repoPath(repo: string): string {
  // A URL would resolve the dots, and GitHub drops a final ".git".
  if (!new RegExp(REPO_PATTERN).test(repo) || /\/\.\.?$|\.git$/i.test(repo))
    throw new ToolError('Give the repository as owner/name, with no ".git" and no address around it.');
  return `/repos/${repo}`;
}

/** The REST API, for one call. */
export class GitHub {
  private readonly base: string;
  private readonly token: string;

  constructor(private readonly context: Context) {
    const url = new URL(String(context.settings['api_url']));
    if (url.protocol !== 'https:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))
      throw new ToolError(
        "The plugin's api_url is plain http, which would expose the token. Ask the machine's owner to use https.",
      );
    this.base = url.origin + url.pathname.replace(/\/+$/, '');
    this.token = context.credentials['token']?.trim() ?? '';
    if (!/^[!-~]+$/.test(this.token))
      throw new ToolError(
        "The binding's credential is not a GitHub token. Ask an admin to store the token alone.",
      );
  }

  async json<Answer>(path: string, request: Request = {}): Promise<Answer> {
    return parse((await this.send(path, request)).text) as Answer;
  }

  async text(path: string, accept: string): Promise<string> {
    return (await this.send(path, { accept })).text;
  }

  async list(
    path: string,
    paging: Paging,
    summarise: (item: never) => object,
    query?: Query,
  ): Promise<{ items: object[]; next_cursor?: string }> {
    const { answer, next_cursor } = await this.page<never[]>(path, paging, query);
    return { items: answer.map(summarise), next_cursor };
  }

  /** Only the position is taken from GitHub's link, so a cursor cannot lead to another list. */
  async page<Answer>(
    path: string,
    { per_page, cursor }: Paging,
    query: Query = {},
  ): Promise<{ answer: Answer; next_cursor?: string }> {
    const position = positionIn(new URLSearchParams(cursor));
    if (cursor && Object.keys(position).length === 0)
      throw new ToolError('cursor must be the next_cursor of the previous page.');
    const { text, headers } = await this.send(path, { query: { ...query, per_page, ...position } });
    const next = /<([^>]+)>;\s*rel="next"/.exec(headers.get('link') ?? '')?.[1];
    return {
      answer: parse(text) as Answer,
      next_cursor: next && new URLSearchParams(positionIn(new URL(next, this.base).searchParams)).toString(),
    };
  }

  private async send(path: string, request: Request): Promise<{ text: string; headers: Headers }> {
    const { response, text } = await this.exchange(path, request);
    if (response.ok) return { text, headers: response.headers };
    const location = response.headers.get('location');
    if (response.status < 400 && location) throw new ToolError(await this.explainMove(location));
    throw new ToolError(explainFailure(response, text, request.method !== undefined));
  }

  private async exchange(path: string, request: Request): Promise<{ response: Response; text: string }> {
    const { method = 'GET', query = {}, body, accept = 'application/vnd.github+json' } = request;
    const url = new URL(this.base + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined && value !== '') url.searchParams.set(name, String(value));
    const budget = { token: this.token, isSearch: path.startsWith('/search/') };
    requireNoRateLimit(budget);
    let response: Response;
    let text: string;
    try {
      response = await fetch(url, {
        method,
        body: body && JSON.stringify(body),
        headers: {
          accept,
          authorization: `Bearer ${this.token}`,
          'user-agent': 'gatehouse-github-plugin',
          'x-github-api-version': API_VERSION,
          ...(body && { 'content-type': 'application/json' }),
        },
        // A renamed repository or a transferred issue may now lie outside the binding's repos.
        redirect: 'manual',
        signal: AbortSignal.any([this.context.signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      text = await response.text();
    } catch (error) {
      const { name, cause } = error as Error & { cause?: { code?: string } };
      const doubt = method === 'GET' ? '' : ' The change may have been made: look before you try again.';
      throw new ToolError(`GitHub gave no answer (${cause?.code ?? name}).${doubt}`);
    }
    noteRateLimit(budget, response, text);
    return { response, text };
  }

  /** The bot has to call again by the new name, so that the new name is what is checked and recorded. */
  private async explainMove(location: string): Promise<string> {
    const path = location.startsWith(`${this.base}/`) ? location.slice(this.base.length) : '';
    const [, id, name, number] =
      /^\/(?:repositories\/(\d+)|repos\/([^/?]+\/[^/?]+))(?:\/(?:issues|pulls)\/(\d+))?/.exec(path) ?? [];
    let repo = name;
    if (id) {
      const { response, text } = await this.exchange(`/repositories/${id}`, {});
      if (response.ok) repo = (parse(text) as { full_name?: string }).full_name;
    }
    if (!id && !name)
      return "GitHub redirected the request to another address, and nothing was done. The plugin's api_url may be wrong.";
    if (!repo || !this.context.allows('repos', repo))
      return 'This has moved out of the repositories that you may use, and nothing was done.';
    return `This has moved, and nothing was done. Call again with repo "${repo}"${number ? ` and number ${number}` : ''}.`;
  }
}

/** Long lists refuse `page` alone, and their links carry `after` as well. */
function positionIn(parameters: URLSearchParams): Record<string, string> {
  return Object.fromEntries([...parameters].filter(([name]) => name === 'page' || name === 'after'));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new ToolError("The answer is not GitHub's JSON. The plugin's api_url may be wrong.");
  }
}
