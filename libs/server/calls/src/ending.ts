import type { Outcome } from '#common/contracts';
import type { FrameOf } from '#common/protocol';
import { clip, isJsonObject, type JsonObject, parseExactIfShallow } from '#server/core';
import type { CallEnd } from '#server/gateway';
import { failure, type Failure } from './decider.js';

export interface Success {
  outcome: 'ok' | 'tool_error';
  result: JsonObject;
  /** As the agent sent it. */
  resultJson: string;
}

const OUTCOME_BY_REFUSAL: Record<FrameOf<'refused'>['code'], Outcome> = {
  PERMISSION_DENIED: 'denied',
  INVALID_PARAM: 'invalid',
  RATE_LIMITED: 'rate_limited',
  AGENT_NOT_CONNECTED: 'offline',
};

const MAY_HAVE_RUN = 'It may have run: check its effect before you call it again.';

export const unknownOutcome = (cause: string): Failure =>
  failure('unknown', 'OUTCOME_UNKNOWN', `${cause} ${MAY_HAVE_RUN}`);

export const cancelled = (): Failure =>
  failure('cancelled', 'OUTCOME_UNKNOWN', `The call was cancelled. ${MAY_HAVE_RUN}`);

/** What the end of a dispatched call means, for the log and for the caller. */
export function interpret(end: CallEnd, timeoutMs: number): Success | Failure {
  switch (end.kind) {
    case 'result':
      return (
        readResult(end.json) ??
        unknownOutcome("The agent's answer is not an MCP result, or is nested too deeply.")
      );
    case 'refused': {
      const { code, message, rule } = end.refusal;
      return failure(OUTCOME_BY_REFUSAL[code], code, clip(message, 4000), rule && `on the agent: ${rule}`);
    }
    case 'interrupted': {
      const cause = clip(end.interruption.message, 4000);
      return end.interruption.reason === 'timeout'
        ? failure('timeout', 'TIMEOUT', `${cause} ${MAY_HAVE_RUN}`)
        : unknownOutcome(cause);
    }
    case 'timeout':
      return failure(
        'timeout',
        'TIMEOUT',
        `The tool took over ${timeoutMs / 1000} s and was stopped. ${MAY_HAVE_RUN}`,
      );
    case 'cancelled':
      return cancelled();
    case 'lost':
      return unknownOutcome('The link to the agent was lost during the call.');
  }
}

/** The text goes to the bot as it is, inside our own JSON, so it must be exactly one well-formed result. */
function readResult(resultJson: string): Success | undefined {
  try {
    const result = parseExactIfShallow(resultJson);
    if (!isJsonObject(result) || !Array.isArray(result['content'])) return undefined;
    return { outcome: result['isError'] === true ? 'tool_error' : 'ok', result, resultJson };
  } catch {
    return undefined;
  }
}
