import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Audit, auditUnavailable, Redactor, StalePolicy } from '#server/audit';
import { type BoundTool, Catalog, Catalogs } from '#server/bindings';
import { BotGate, objectionTo, type Standing } from '#server/bots';
import { ApiError, Settings } from '#server/core';
import { CallRecord } from './call-record.js';
import { type CallRequest, Decider, type Decision, failure, type Failure } from './decider.js';
import { cancelled, interpret, type Success, unknownOutcome } from './ending.js';
import { blankedProgress, interpretBlanked } from './secrets.js';

export type Answer = { callId: string; resultJson: string } | ApiError;

/** Each try that is lost means that an admin changed the workspace during it. */
const DECISION_TRIES = 50;

/** The one way to a tool: decide, commit the decision, dispatch, commit the outcome, answer. */
@Injectable()
export class CallPipeline implements OnModuleDestroy {
  private inFlight = 0;
  /** Set once the server is stopping. */
  private onDrained?: () => void;

  constructor(
    private readonly bots: BotGate,
    private readonly catalogs: Catalogs,
    private readonly decider: Decider,
    private readonly audit: Audit,
    private readonly redactor: Redactor,
    private readonly settings: Settings,
  ) {}

  /** Lets the calls in flight end, which the call timeout bounds. */
  onModuleDestroy(): Promise<void> {
    return new Promise((resolve) => {
      this.onDrained = resolve;
      if (this.inFlight === 0) resolve();
    });
  }

  async call(request: CallRequest): Promise<Answer> {
    // A call that arrives during the stop is refused, and must not hold it up.
    if (this.onDrained) return this.run(request);
    this.inFlight++;
    try {
      return await this.run(request);
    } finally {
      this.leave();
    }
  }

  private leave(): void {
    if (--this.inFlight === 0) this.onDrained?.();
  }

  private async run(request: CallRequest): Promise<Answer> {
    const record = new CallRecord(request, this.redactor);
    let decision;
    try {
      decision = await this.commitDecision(request, record);
    } catch (error) {
      if (error instanceof ApiError) return error;
      throw error;
    }
    if (!decision.allowed) return withCallId(decision, record);

    try {
      const end = await this.dispatch(decision.bound, request, record);
      await this.audit.recordCall(record.ended(end));
      return 'error' in end ? withCallId(end, record) : { callId: record.id, resultJson: end.resultJson };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return withCallId(
        unknownOutcome("The call's outcome could not be recorded, so it is withheld."),
        record,
      );
    }
  }

  private async commitDecision(request: CallRequest, record: CallRecord): Promise<Decision> {
    let standing: Standing | undefined = request.caller.standing;
    for (let tries = 0; tries < DECISION_TRIES; tries++) {
      if (standing && !this.bots.isCurrent(standing)) standing = await this.bots.standingOf(standing.keyHash);
      let decision: Decision;
      if (!standing?.enabled) {
        decision = {
          allowed: false,
          bound: undefined,
          outcome: 'denied',
          error: objectionTo(standing) as ApiError,
        };
      } else if (this.onDrained) {
        const stopping = failure(
          'offline',
          'UNAVAILABLE',
          'The server is stopping, so the tool did not run. Try again.',
        );
        decision = { allowed: false, bound: undefined, ...stopping };
      } else {
        const catalog = this.catalogs.of(standing);
        decision = this.decider.decide(
          catalog instanceof Catalog ? catalog : await catalog,
          request,
          record.argumentsJson,
        );
      }
      record.decide(decision.bound, decision.rule);
      try {
        await this.audit.recordCall(
          decision.allowed ? record.started() : record.ended(decision),
          standing?.policyVersion,
        );
        return decision;
      } catch (error) {
        if (!(error instanceof StalePolicy)) throw error;
      }
    }
    throw auditUnavailable();
  }

  private async dispatch(
    bound: BoundTool,
    request: CallRequest,
    record: CallRecord,
  ): Promise<Success | Failure> {
    // The caller or the agent may have left while the decision was being committed.
    if (request.cancellation.isRequested) return cancelled();
    const link = this.decider.linkFor(bound);
    if ('outcome' in link) return link;
    const { grant, tool } = bound;
    const call = {
      source: grant.row.resource.source,
      tool: tool.name,
      bot: grant.row.botId,
      limitsJson: grant.limitsJson,
      argumentsJson: record.argumentsJson,
      credentialsJson: grant.secrets?.json,
      onProgress: request.onProgress && blankedProgress(request.onProgress, grant.secrets?.blanker),
    };
    const end = await link.call(call, request.cancellation);
    const { callTimeoutMs } = this.settings;
    return grant.secrets
      ? interpretBlanked(end, callTimeoutMs, grant.secrets.blanker)
      : interpret(end, callTimeoutMs);
  }
}

function withCallId({ error }: Failure, record: CallRecord): ApiError {
  error.callId = record.id;
  return error;
}
