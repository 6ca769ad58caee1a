import { arg, tool, ToolError } from 'gatehouse';
import {
  ADDS,
  CHANGES,
  direction,
  markdown,
  number,
  paging,
  READS,
  repo,
  repository,
  stateFilter,
  title,
} from './arguments.js';
import { GitHub, repoPath } from './client.js';
import {
  type ChangedFile,
  type Comment,
  pick,
  pullLine,
  type PullRequest,
  wholeComment,
  wholePull,
} from './summaries.js';

const DIFF_CHARACTERS = 100_000;

/** `owner:branch` would name a fork that `repos` has not been asked about. */
const branch = (description: string): ReturnType<typeof arg.string> =>
  arg.string(description).with({ pattern: '^[^:\\s]+$' });

const ownerOf = (repo: string): string => repo.slice(0, repo.indexOf('/'));

export const list_pull_requests = tool({
  description: "Lists a repository's pull requests.",
  annotations: READS,
  parameters: {
    repo,
    state: stateFilter,
    base: branch('Only those into this branch').optional(),
    head: arg.string('Only those from this branch. For a fork, owner:branch').optional(),
    sort: arg.enum(['created', 'updated', 'popularity', 'long-running']).optional(),
    direction,
    ...paging,
  },
  run: ({ repo, head, cursor, per_page, ...filters }, context) =>
    new GitHub(context).list(`${repoPath(repo)}/pulls`, { cursor, per_page }, pullLine, {
      ...filters,
      // GitHub's filter always has the owner.
      head: head && (head.includes(':') ? head : `${ownerOf(repo)}:${head}`),
    }),
});

export const get_pull_request = tool({
  description: 'Reads a pull request, with its text and size. mergeable is null while GitHub works it out.',
  annotations: READS,
  parameters: { repo, number },
  run: async ({ repo, number }, context) =>
    wholePull(await new GitHub(context).json<PullRequest>(`${repoPath(repo)}/pulls/${number}`)),
});

/** GitHub finds a fork by its owner, so the one that was checked must be the one that it will find. */
async function requireFork(github: GitHub, fork: string, base: string): Promise<void> {
  const networkOf = async (name: string): Promise<number> => {
    const { id, source } = await github.json<{ id: number; source?: { id: number } }>(repoPath(name));
    return source?.id ?? id;
  };
  if ((await networkOf(fork)) !== (await networkOf(base)))
    throw new ToolError(`${fork} is not a fork of ${base}.`);
}

export const create_pull_request = tool({
  description: 'Opens a pull request from a branch that has been pushed.',
  annotations: ADDS,
  parameters: {
    repo,
    title,
    head: branch('The branch with the changes'),
    head_repo: repository('The fork that holds that branch, if it is not in repo itself').optional(),
    base: branch('The branch to merge into'),
    body: markdown.optional(),
    draft: arg.boolean().optional(),
  },
  async run({ repo, head, head_repo, ...fields }, context) {
    const github = new GitHub(context);
    const path = `${repoPath(repo)}/pulls`;
    const isFork = head_repo !== undefined && head_repo !== repo;
    if (isFork) await requireFork(github, head_repo, repo);
    const body = isFork
      ? { ...fields, head: `${ownerOf(head_repo)}:${head}`, head_repo }
      : { ...fields, head };
    return wholePull(await github.json<PullRequest>(path, { method: 'POST', body }));
  },
});

export const update_pull_request = tool({
  description: 'Edits, closes or reopens a pull request.',
  annotations: CHANGES,
  parameters: {
    repo,
    number,
    title: title.optional(),
    body: markdown.optional(),
    state: arg.enum(['open', 'closed']).optional(),
    base: branch('The branch to merge into').optional(),
  },
  run: async ({ repo, number, ...body }, context) =>
    wholePull(
      await new GitHub(context).json<PullRequest>(`${repoPath(repo)}/pulls/${number}`, {
        method: 'PATCH',
        body,
      }),
    ),
});

export const list_pull_request_files = tool({
  description: 'Lists the files that a pull request changes, up to 3,000.',
  annotations: READS,
  parameters: { repo, number, patches: arg.boolean("With each file's diff").default(false), ...paging },
  run: ({ repo, number, patches, ...page }, context) =>
    new GitHub(context).list(`${repoPath(repo)}/pulls/${number}/files`, page, (file: ChangedFile) => ({
      ...pick(file, 'filename', 'previous_filename', 'status', 'additions', 'deletions'),
      patch: patches ? file.patch : undefined,
    })),
});

export const get_pull_request_diff = tool({
  description: "Reads a pull request's diff, 100,000 characters at a time.",
  annotations: READS,
  parameters: {
    repo,
    number,
    offset: arg.integer('The next_offset of the previous part').with({ minimum: 0 }).default(0),
  },
  async run({ repo, number, offset }, context) {
    const diff = await new GitHub(context).text(
      `${repoPath(repo)}/pulls/${number}`,
      'application/vnd.github.diff',
    );
    // Never half a character.
    const part = diff.slice(offset, offset + DIFF_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '');
    const end = offset + part.length;
    return { diff: part, next_offset: end < diff.length ? end : undefined };
  },
});

export const list_reviews = tool({
  description: "Lists a pull request's reviews, oldest first.",
  annotations: READS,
  parameters: { repo, number, ...paging },
  run: ({ repo, number, ...page }, context) =>
    new GitHub(context).list(`${repoPath(repo)}/pulls/${number}/reviews`, page, wholeComment),
});

export const list_review_comments = tool({
  description: "Lists the comments on the lines of a pull request's diff.",
  annotations: READS,
  parameters: { repo, number, ...paging },
  run: ({ repo, number, ...page }, context) =>
    new GitHub(context).list(`${repoPath(repo)}/pulls/${number}/comments`, page, wholeComment),
});

export const create_review = tool({
  description: 'Submits a review of a pull request.',
  annotations: ADDS,
  parameters: {
    repo,
    number,
    event: arg.enum(['COMMENT', 'REQUEST_CHANGES', 'APPROVE']),
    body: markdown.with({ minLength: 1 }),
    commit_id: arg.string('The head_sha that you read. By default the latest').optional(),
    comments: arg
      .array(
        arg.object({
          path: arg.string("The file's path in the repository"),
          line: arg.integer('A line of the file that is in the diff').with({ minimum: 1 }),
          side: arg.enum(['RIGHT', 'LEFT'], 'LEFT for a deleted line').optional(),
          body: markdown,
        }),
      )
      .optional(),
  },
  run: async ({ repo, number, ...body }, context) =>
    wholeComment(
      await new GitHub(context).json<Comment>(`${repoPath(repo)}/pulls/${number}/reviews`, {
        method: 'POST',
        body,
      }),
    ),
});
