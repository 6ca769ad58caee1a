import type { Outcome } from './audit.js';

export type Topic =
  'agents' | 'resources' | 'bots' | 'bindings' | 'credentials' | 'members' | 'tokens' | 'audit';

/**
 * One server-sent event of `GET /api/events`: what has changed since the last, and so should be read again. They come
 * at most twice a second. The first has no topics. The stream ends when the caller's sign-in does.
 */
export interface ChangeNotice {
  topics: Topic[];
}

/** What a workspace has. */
export interface Summary {
  agents: number;
  agentsOnline: number;
  resources: number;
  bots: number;
  bindings: number;
  /** Whether any call has ever succeeded. */
  hasSuccessfulCall: boolean;
}

export const RANGES = ['1h', '24h', '7d', '30d'] as const;
export type Range = (typeof RANGES)[number];

export interface OverviewQuery {
  /** `24h` by default. */
  range?: Range;
}

/** The calls that ended in a span of time. `from` and `to` are the audit filters that list them. */
export interface CallStats {
  from: string;
  to: string;
  calls: number;
  /** An outcome that no call had is left out. */
  outcomes: Partial<Record<Outcome, number>>;
  /** Of the calls that a tool answered, or null if there were none. The percentiles are right to within 10%. */
  latencyMs: { mean: number; p50: number; p95: number } | null;
}

/** It trails the log by about two seconds. */
export interface Overview {
  total: CallStats;
  /** Oldest first, of equal length and with none left out. The last is still filling. */
  buckets: CallStats[];
}
