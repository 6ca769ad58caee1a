import { Injectable } from '@nestjs/common';
import type { ErrorCode, Outcome } from '#common/contracts';
import { type BoundTool, type Catalog, judge, SCHEMA_RULE } from '#server/bindings';
import type { BotCaller } from '#server/bots';
import { ApiError, clip, withPlainNumbers } from '#server/core';
import type { Cancellation, Link, Progress } from '#server/gateway';
import { Resources } from '#server/resources';

export interface CallRequest {
  caller: BotCaller;
  /** The name that the bot used. */
  name: string;
  /** From `parseExact`, or the reason why the request could not be read. */
  arguments: unknown;
  cancellation: Cancellation;
  onProgress?: (progress: Progress) => void;
}

/** Why a call has no result. */
export interface Failure {
  outcome: Outcome;
  error: ApiError;
  rule?: string;
}

export type Decision =
  | { allowed: true; bound: BoundTool; rule: string }
  | ({ allowed: false; bound: BoundTool | undefined } & Failure);

export function failure(outcome: Outcome, code: ErrorCode, message: string, rule?: string): Failure {
  return { outcome, error: new ApiError(code, message, code === 'RATE_LIMITED' ? 1 : undefined), rule };
}

/** Steps 1 to 3 of a call: find the binding, check the arguments against the schema, and ask the policy. */
@Injectable()
export class Decider {
  constructor(private readonly resources: Resources) {}

  decide(catalog: Catalog, request: CallRequest, argumentsJson: string): Decision {
    const bound = catalog.find(request.name);
    const refuse = (why: Failure): Decision => ({ allowed: false, bound, ...why });
    if (request.arguments instanceof ApiError)
      return refuse({ outcome: 'invalid', error: request.arguments });
    if (!bound?.listing.allowed) {
      // A hidden tool must look like one that does not exist. Only the record tells them apart.
      const message = `There is no tool named "${clip(request.name, 100)}". List the tools to see what you can call.`;
      return refuse(
        failure('denied', 'TOOL_NOT_FOUND', message, bound?.listing.rule ?? 'no binding has this tool'),
      );
    }
    const link = this.linkFor(bound);
    if ('outcome' in link) return refuse(link);

    const verdict = judge(bound, withPlainNumbers(request.arguments, argumentsJson));
    if (verdict.allowed) return { allowed: true, bound, rule: verdict.rule };
    return verdict.rule === SCHEMA_RULE
      ? refuse(failure('invalid', 'INVALID_PARAM', verdict.message, verdict.rule))
      : refuse(failure('denied', 'PERMISSION_DENIED', verdict.message, verdict.rule));
  }

  /** The link that can take the call now, or why there is none. */
  linkFor({ grant }: BoundTool): Link | Failure {
    const { resource } = grant.row;
    const link = this.resources.linkTo(resource);
    if (link && !link.isFull) return link;
    const machine = `The agent "${resource.agent.name}"`;
    if (link)
      return failure(
        'rate_limited',
        'RATE_LIMITED',
        `${machine} has too many calls in flight. Try again shortly.`,
      );
    if (this.resources.failureOf(resource)) {
      const message = `The tool's source, ${resource.name}, is down, so it did not run. Try again later: an admin can see the cause.`;
      return failure('offline', 'AGENT_NOT_CONNECTED', message);
    }
    const remedy = resource.agent.deletedAt
      ? 'It was deleted: use another tool.'
      : 'Try again when it is back.';
    return failure(
      'offline',
      'AGENT_NOT_CONNECTED',
      `${machine} is not connected, so the tool did not run. ${remedy}`,
    );
  }
}
