import { createHash } from 'node:crypto';
import { ToolError } from 'gatehouse';

/** GitHub counts each token's searches apart from its other requests. */
interface Budget {
  token: string;
  isSearch: boolean;
}

/** When each spent budget comes back. GitHub may ban a client that keeps asking before then. */
const resumeAt = new Map<string, number>();

const keyOf = ({ token, isSearch }: Budget): string =>
  createHash('sha256')
    .update(`${String(isSearch)} ${token}`)
    .digest('hex');

export function requireNoRateLimit(budget: Budget): void {
  const key = keyOf(budget);
  const seconds = Math.ceil(((resumeAt.get(key) ?? 0) - Date.now()) / 1000);
  if (seconds > 0) throw limited(seconds);
  resumeAt.delete(key);
}

/** Throws if the response says that a limit is reached. */
export function noteRateLimit(budget: Budget, response: Response, text: string): void {
  const seconds = secondsToWait(response, text);
  if (seconds === undefined) return;
  resumeAt.set(keyOf(budget), Date.now() + seconds * 1000);
  throw limited(seconds);
}

function secondsToWait({ status, headers }: Response, text: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const within = (seconds: number): number => Math.min(Math.max(Math.ceil(seconds), 1), 3600) || 60;
  if (headers.has('retry-after')) return within(Number(headers.get('retry-after')));
  if (headers.get('x-ratelimit-remaining') === '0') {
    // By GitHub's clock, since this machine's may differ.
    const now = Date.parse(headers.get('date') ?? '') || Date.now();
    return within(Number(headers.get('x-ratelimit-reset') ?? NaN) - now / 1000);
  }
  return status === 429 || /rate limit/i.test(text) ? 60 : undefined;
}

const limited = (seconds: number): ToolError =>
  new ToolError(`GitHub's rate limit is reached, and nothing was done. Try again in ${seconds} s.`);
