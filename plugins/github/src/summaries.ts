// GitHub's objects run to kilobytes of links. A bot gets the fields that it can use.

type User = { login: string } | null;

interface Thread {
  number: number;
  title: string;
  state: string;
  user: User;
  labels: (string | { name?: string })[];
  assignees?: User[] | null;
  body?: string | null;
  comments?: number;
  draft?: boolean;
  html_url: string;
  created_at: string;
  updated_at: string;
}

export interface Issue extends Thread {
  repository_url: string;
  state_reason?: string | null;
  pull_request?: object;
}

export interface PullRequest extends Thread {
  head: { label: string | null; sha: string };
  base: { ref: string };
  merged_at: string | null;
  mergeable?: boolean | null;
  additions?: number;
  deletions?: number;
  changed_files?: number;
}

/** Also a review, and a comment on a line. */
export interface Comment {
  id: number;
  user: User;
  body?: string;
  html_url: string;
  created_at?: string;
  submitted_at?: string;
  state?: string;
  path?: string;
  line?: number | null;
  in_reply_to_id?: number;
}

export interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  additions: number;
  deletions: number;
  patch?: string;
}

export function pick<Item, Field extends keyof Item>(item: Item, ...fields: Field[]): Pick<Item, Field> {
  return Object.fromEntries(fields.map((field) => [field, item[field]])) as Pick<Item, Field>;
}

const threadLine = (thread: Thread): object => ({
  ...pick(thread, 'number', 'title', 'state', 'draft', 'comments', 'created_at', 'updated_at'),
  author: thread.user?.login,
  labels: thread.labels.map((label) => (typeof label === 'string' ? label : label.name)),
  assignees: thread.assignees?.map((user) => user?.login),
  url: thread.html_url,
});

export const issueLine = (issue: Issue): object => ({
  ...threadLine(issue),
  state_reason: issue.state_reason ?? undefined,
  is_pull_request: issue.pull_request && true,
});

export const wholeIssue = (issue: Issue): object => ({ ...issueLine(issue), body: issue.body ?? '' });

export const pullLine = (pull: PullRequest): object => ({
  ...threadLine(pull),
  head: pull.head.label,
  head_sha: pull.head.sha,
  base: pull.base.ref,
  merged_at: pull.merged_at,
});

export const wholePull = (pull: PullRequest): object => ({
  ...pullLine(pull),
  ...pick(pull, 'mergeable', 'additions', 'deletions', 'changed_files'),
  body: pull.body ?? '',
});

export const wholeComment = (comment: Comment): object => ({
  ...pick(comment, 'id', 'state', 'path', 'line', 'in_reply_to_id', 'body'),
  author: comment.user?.login,
  created_at: comment.created_at ?? comment.submitted_at,
  url: comment.html_url,
});
