import { arg, tool, ToolError } from 'gatehouse';
import { direction, paging, READS, repo } from './arguments.js';
import { GitHub, repoPath } from './client.js';
import { type Issue, issueLine } from './summaries.js';

interface Found {
  total_count: number;
  incomplete_results: boolean;
  items: Issue[];
}

/** Whatever could end a quoted value. */
const BREAKS_QUOTES = /["\\\p{Pi}\p{Pf}\p{Cc}\u201E\uFF02]/gu;

/** Each word or "phrase" in quotes of its own and with no colon, so that none is an operator or a qualifier. */
function termsOf(text: string): string[] {
  return (text.match(/"[^"]*"|[^\s"]+/g) ?? [])
    .map((term) => term.replace(BREAKS_QUOTES, ' ').replaceAll(':', ' ').trim())
    .filter(Boolean)
    .map((term) => `"${term}"`);
}

function labelQualifier(label: string): string {
  if (label.search(BREAKS_QUOTES) >= 0)
    throw new ToolError('A label with quotes or a backslash cannot be searched for. Use list_issues.');
  return `label:"${label}"`;
}

const login = arg.string('A login').with({ pattern: '^(app/)?[A-Za-z0-9][A-Za-z0-9_-]*$' });

export const search_issues = tool({
  description: "Searches one repository's issues or pull requests. GitHub gives the first 1,000 matches.",
  annotations: READS,
  parameters: {
    repo,
    text: arg
      .string('Words and "phrases" that must all appear. Qualifiers and operators count as plain words')
      .with({ maxLength: 256 })
      .optional(),
    kind: arg.enum(['issue', 'pull-request']).default('issue'),
    state: arg.enum(['open', 'closed']).optional(),
    labels: arg.array(arg.string(), 'Only those with all of these').optional(),
    author: login.optional(),
    assignee: login.optional(),
    sort: arg.enum(['created', 'updated', 'comments'], 'By default the best match is first').optional(),
    direction,
    ...paging,
  },
  async run(
    { repo, text = '', kind, state, labels = [], author, assignee, sort, direction, ...page },
    context,
  ) {
    const ownPath = repoPath(repo).toLowerCase();
    const q = [
      `repo:${repo}`,
      `is:${kind}`,
      state && `state:${state}`,
      author && `author:${author}`,
      assignee && `assignee:${assignee}`,
      ...labels.map(labelQualifier),
      ...termsOf(text),
    ]
      .filter(Boolean)
      .join(' ');
    const { answer, next_cursor } = await new GitHub(context).page<Found>('/search/issues', page, {
      q,
      sort,
      order: direction,
    });
    // Search is the one endpoint whose path does not hold the repository, so its answer is checked too.
    if (answer.items.some((issue) => !issue.repository_url.toLowerCase().endsWith(ownPath)))
      throw new ToolError(
        `GitHub answered from outside ${repo}, which may have moved. list_issues can tell.`,
      );
    return {
      items: answer.items.map(issueLine),
      next_cursor,
      // With no item to check, a count could be another repository's.
      total: answer.items.length > 0 ? answer.total_count : undefined,
      is_incomplete: answer.incomplete_results || undefined,
    };
  },
});
