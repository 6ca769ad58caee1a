import { arg, tool } from 'gatehouse';
import {
  ADDS,
  CHANGES,
  direction,
  markdown,
  number,
  paging,
  READS,
  repo,
  stateFilter,
  title,
} from './arguments.js';
import { GitHub, repoPath } from './client.js';
import { type Comment, type Issue, issueLine, wholeComment, wholeIssue } from './summaries.js';

const NEEDS_PUSH = 'GitHub ignores labels and assignees if the token has no push access: see the result.';

export const list_issues = tool({
  description:
    "Lists a repository's issues, without pull requests. A page may be short or empty and still have a next_cursor.",
  annotations: READS,
  parameters: {
    repo,
    state: stateFilter,
    labels: arg.array(arg.string(), 'Only issues with all of these').optional(),
    assignee: arg.string('A login, "none" or "*"').optional(),
    creator: arg.string('A login').optional(),
    since: arg.string('Only those updated after this time, such as 2026-01-31T00:00:00Z').optional(),
    sort: arg.enum(['created', 'updated', 'comments']).optional(),
    direction,
    ...paging,
  },
  async run({ repo, labels, cursor, per_page, ...filters }, context) {
    const { answer, next_cursor } = await new GitHub(context).page<Issue[]>(
      `${repoPath(repo)}/issues`,
      { cursor, per_page },
      { ...filters, labels: labels?.join(',') },
    );
    return { items: answer.filter((issue) => !issue.pull_request).map(issueLine), next_cursor };
  },
});

export const get_issue = tool({
  description: 'Reads an issue, with its text.',
  annotations: READS,
  parameters: { repo, number },
  run: async ({ repo, number }, context) =>
    wholeIssue(await new GitHub(context).json<Issue>(`${repoPath(repo)}/issues/${number}`)),
});

export const create_issue = tool({
  description: `Opens an issue. ${NEEDS_PUSH}`,
  annotations: ADDS,
  parameters: {
    repo,
    title,
    body: markdown.optional(),
    labels: arg.array(arg.string()).optional(),
    assignees: arg.array(arg.string(), 'Logins').optional(),
  },
  run: async ({ repo, ...body }, context) =>
    wholeIssue(await new GitHub(context).json<Issue>(`${repoPath(repo)}/issues`, { method: 'POST', body })),
});

export const update_issue = tool({
  description: `Edits, closes or reopens an issue. It also sets a pull request's labels and assignees. ${NEEDS_PUSH}`,
  annotations: CHANGES,
  parameters: {
    repo,
    number,
    title: title.optional(),
    body: markdown.optional(),
    state: arg.enum(['open', 'closed']).optional(),
    state_reason: arg.enum(['completed', 'not_planned', 'reopened'], 'With a change of state').optional(),
    labels: arg.array(arg.string(), 'Replaces all its labels').optional(),
    assignees: arg.array(arg.string(), 'Logins. Replaces all its assignees').optional(),
  },
  run: async ({ repo, number, ...body }, context) =>
    wholeIssue(
      await new GitHub(context).json<Issue>(`${repoPath(repo)}/issues/${number}`, { method: 'PATCH', body }),
    ),
});

export const list_comments = tool({
  description: 'Lists the comments in the conversation of an issue or pull request, oldest first.',
  annotations: READS,
  parameters: { repo, number, ...paging },
  run: ({ repo, number, ...page }, context) =>
    new GitHub(context).list(`${repoPath(repo)}/issues/${number}/comments`, page, wholeComment),
});

export const add_comment = tool({
  description: 'Comments on an issue or pull request.',
  annotations: ADDS,
  parameters: { repo, number, body: markdown.with({ minLength: 1 }) },
  run: async ({ repo, number, ...body }, context) =>
    wholeComment(
      await new GitHub(context).json<Comment>(`${repoPath(repo)}/issues/${number}/comments`, {
        method: 'POST',
        body,
      }),
    ),
});
