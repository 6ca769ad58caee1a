import { REDACTED } from '#common/secrets';
import { SECRET_NAME } from '#server/audit';
import type { BoundTool } from '#server/bindings';
import { ApiError, isJsonObject, type JsonObject } from '#server/core';
import { Blanker } from '#server/credentials';
import type { CallEnd, Progress } from '#server/gateway';
import type { Failure } from './decider.js';
import { interpret, type Success } from './ending.js';

/** A shorter value is found in any text. */
const SHORTEST_SECRET = 4;

/** Each is looked for in the whole result. Past this many, the log keeps none of it. */
const SECRETS_PER_CALL = 32;

/** `interpret`, for a call that carried credentials: what the tool repeats of them reaches neither bot nor log. */
export function interpretBlanked(end: CallEnd, timeoutMs: number, blanker: Blanker): Success | Failure {
  // A message is blanked before it is cut short. A result is blanked once it has been read.
  if (end.kind === 'refused') {
    const { message, rule } = end.refusal;
    end.refusal = { ...end.refusal, message: blanker.text(message), rule: rule && blanker.text(rule) };
  } else if (end.kind === 'interrupted') end.interruption.message = blanker.text(end.interruption.message);
  const ending = interpret(end, timeoutMs);
  return 'error' in ending ? ending : blankEnding(ending, blanker);
}

export function blankedProgress(report: (progress: Progress) => void, blanker?: Blanker): typeof report {
  if (!blanker) return report;
  return (progress) => report({ ...progress, message: progress.message && blanker.text(progress.message) });
}

/** For the log alone: the bot knows its own arguments. */
export function withoutSecretArguments(
  end: Success | Failure,
  args: unknown,
  bound: BoundTool | undefined,
): Success | Failure {
  const given = args instanceof ApiError ? [] : secretsIn(args, false, bound?.tool.secretArguments);
  const secrets = new Set(given);
  if (secrets.size > SECRETS_PER_CALL)
    return blankEnding(end, { text: () => REDACTED, value: () => ({ content: REDACTED }) });
  return secrets.size > 0 ? blankEnding(end, new Blanker(secrets)) : end;
}

function blankEnding(end: Success | Failure, blanker: Pick<Blanker, 'text' | 'value'>): Success | Failure {
  if ('error' in end) return { ...end, error: new ApiError(end.error.code, blanker.text(end.error.message)) };
  const result = blanker.value(end.result) as JsonObject;
  return result === end.result ? end : { ...end, result, resultJson: JSON.stringify(result) };
}

/** The values of the fields that are marked or named as secret, however deep. */
function secretsIn(value: unknown, isSecret: boolean, marked: readonly string[] = []): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, isSecret));
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([name, child]) =>
      secretsIn(child, isSecret || marked.includes(name) || SECRET_NAME.test(name.slice(-32))),
    );
  }
  if (!isSecret || value === null || typeof value === 'boolean') return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length < SHORTEST_SECRET ? [] : [text];
}
