import type { AuditEvent, Redactor } from '#server/audit';
import type { BoundTool } from '#server/bindings';
import { ApiError, newId } from '#server/core';
import type { CallRequest, Failure } from './decider.js';
import type { Success } from './ending.js';
import { withoutSecretArguments } from './secrets.js';

/** Words one call's audit events. */
export class CallRecord {
  readonly id = newId();
  /** What is checked, sent and recorded: the arguments written out again, never the caller's own text. */
  readonly argumentsJson: string;
  private readonly startedAt = performance.now();
  private bound?: BoundTool;
  private rule?: string;
  private loggedArguments = '';

  constructor(
    private readonly request: CallRequest,
    private readonly redactor: Redactor,
  ) {
    this.argumentsJson = request.arguments instanceof ApiError ? 'null' : JSON.stringify(request.arguments);
  }

  decide(bound: BoundTool | undefined, rule: string | undefined): void {
    this.bound = bound;
    this.rule = rule && this.redactor.text(rule);
    const given = this.request.arguments;
    const args =
      bound?.grant.secrets && !(given instanceof ApiError) ? bound.grant.secrets.blanker.value(given) : given;
    const json = args === given ? this.argumentsJson : JSON.stringify(args);
    this.loggedArguments = this.redactor.json(args, json, bound?.tool.secretArguments);
  }

  started(): AuditEvent {
    return this.event('running', '');
  }

  /** Repeats what the decision said, so that this record alone tells of the whole call. */
  ended(ending: Success | Failure): AuditEvent {
    // Arguments that were logged as they came hold no secret.
    const end =
      this.loggedArguments === this.argumentsJson
        ? ending
        : withoutSecretArguments(ending, this.request.arguments, this.bound);
    let event;
    if ('error' in end) {
      event = this.event(end.outcome, `,"message":${JSON.stringify(this.redactor.text(end.error.message))}`);
      event.errorCode = end.error.code;
      if (end.rule) event.rule = this.redactor.text(end.rule);
    } else {
      event = this.event(end.outcome, `,"result":${this.redactor.json(end.result, end.resultJson)}`);
    }
    event.durationUs = Math.round((performance.now() - this.startedAt) * 1000);
    return event;
  }

  private event(outcome: AuditEvent['outcome'], morePayload: string): AuditEvent {
    const { bound, request } = this;
    const calledAs = bound ? request.name : this.redactor.text(request.name, 200);
    return {
      id: this.id,
      caller: request.caller,
      action: 'tool.call',
      outcome,
      tool: bound?.tool.name ?? calledAs,
      calledAs,
      location: bound?.grant.location,
      target: bound?.grant.target,
      rule: this.rule,
      errorCode: undefined,
      durationUs: undefined,
      payload: `{"arguments":${this.loggedArguments}${morePayload}}`,
    };
  }
}
