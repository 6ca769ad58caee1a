import { arg } from 'gatehouse';
import { REPO_PATTERN } from './client.js';

export const repository = (description: string): ReturnType<typeof arg.dimension> =>
  arg.dimension('repos', description).with({ pattern: REPO_PATTERN, maxLength: 200 });

export const repo = repository('The repository, as owner/name');

export const number = arg.integer('The number of the issue or pull request').with({ minimum: 1 });

export const paging = {
  per_page: arg.integer('How many to fetch').with({ minimum: 1, maximum: 100 }).default(30),
  cursor: arg.string('The next_cursor of the previous page. Keep the other arguments the same').optional(),
};

export const stateFilter = arg.enum(['open', 'closed', 'all']).default('open');
export const direction = arg.enum(['asc', 'desc']).optional();
export const title = arg.string().with({ minLength: 1 });
export const markdown = arg.string('Markdown');

export const READS = { readOnlyHint: true, idempotentHint: true, openWorldHint: true };
export const ADDS = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };
export const CHANGES = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
