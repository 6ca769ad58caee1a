import { Injectable } from '@nestjs/common';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { ErrorCode } from '#common/contracts';
import {
  CHECK_HEADER,
  CHECK_SUBPROTOCOL,
  type CloseReason,
  INSTANCE_HEADER,
  LINK_PATH,
  REFUSAL_HEADER,
  SUBPROTOCOL,
} from '#common/protocol';
import { Agents } from '#server/agents';
import { Refusals } from '#server/audit';
import { ApiError, bearerKey, type Caller, hashKey, Log, newId } from '#server/core';
import type { Visitor } from './link.js';
import { Links } from './links.js';

/** ws's callback for `verifyClient`. */
type Answer = (admitted: boolean, status?: number, body?: string, headers?: OutgoingHttpHeaders) => void;

const REFUSALS = {
  revoked: [
    'UNAUTHENTICATED',
    'The agent key is unknown: it is mistyped, was regenerated, or its agent was deleted.',
  ],
  disabled: ['PERMISSION_DENIED', 'An admin has disabled this agent.'],
  replaced: [
    'CONFLICT',
    'An agent that started later is connected with the same key. Give each machine its own.',
  ],
  incompatible: ['INVALID_PARAM', `This server speaks ${SUBPROTOCOL}. Install the agent that it hands out.`],
  unavailable: ['UNAVAILABLE', 'The server is stopping or cannot reach its database. Try again shortly.'],
} satisfies Partial<Record<CloseReason, [ErrorCode, string]>>;

type Refusal = keyof typeof REFUSALS;

/** Decides who gets a link. The key is read here, from a header, and nowhere else. */
@Injectable()
export class Handshake {
  private readonly admitted = new WeakMap<IncomingMessage, Visitor>();
  /** A disabled agent asks every few seconds. One record for each of its processes is enough. */
  private readonly recordedProcess = new Map<string, string>();

  constructor(
    private readonly agents: Agents,
    private readonly links: Links,
    private readonly refusals: Refusals,
    private readonly log: Log,
  ) {}

  /** ws completes the upgrade inside `answer`, so no revocation can fall between the check and the link. */
  async verify(request: IncomingMessage, answer: Answer): Promise<void> {
    const stranger = this.refusals.stranger(request.socket.remoteAddress);
    const key = bearerKey(request.headers.authorization) ?? '';
    let found;
    try {
      found = key.startsWith('ak_') ? await this.agents.findByKeyHash(hashKey(key)) : undefined;
    } catch (error) {
      this.log.warn('An agent was turned away', { cause: (error as Error).message });
      refuse(answer, 'unavailable');
      return;
    }
    if (!found) {
      await this.refusals.record(stranger, LINK_PATH, refuse(answer, 'revoked'));
      return;
    }
    const { id, name, workspaceId, keyHash, enabled } = found.holder;
    if (enabled && request.headers['sec-websocket-protocol'] === CHECK_SUBPROTOCOL) {
      answer(false, 200, '{}', { 'Content-Type': 'application/json', [CHECK_HEADER]: 'ok' });
      return;
    }
    const caller: Caller = { workspaceId, actor: { type: 'agent', id, name }, address: stranger.address };
    const visitor = { agent: { id, name, workspaceId, keyHash }, caller, process: processOf(request) };
    const refusal = enabled ? this.objection(request, visitor) : 'disabled';
    if (!refusal) {
      this.recordedProcess.delete(id);
      this.admitted.set(request, visitor);
      answer(true);
      return;
    }
    const error = refuse(answer, refusal);
    if (refusal === 'unavailable' || this.recordedProcess.get(id) === visitor.process.id) return;
    this.recordedProcess.set(id, visitor.process.id);
    await this.refusals.record(caller, LINK_PATH, error);
  }

  visitorOf(request: IncomingMessage): Visitor | undefined {
    return this.admitted.get(request);
  }

  private objection(request: IncomingMessage, { agent, process }: Visitor): Refusal | undefined {
    if (this.links.isStopping) return 'unavailable';
    if (!request.headers['sec-websocket-protocol']?.split(/\s*,\s*/).includes(SUBPROTOCOL))
      return 'incompatible';
    const rival = this.links.of(agent.id)?.visitor.process;
    return rival && rival.id !== process.id && rival.startedAt > process.startedAt ? 'replaced' : undefined;
  }
}

/** An agent that does not say counts as just started. */
function processOf(request: IncomingMessage): Visitor['process'] {
  const [, id = newId(), ageMs = 0] =
    /^([\w-]{1,64});\s*(\d{1,15})/.exec(String(request.headers[INSTANCE_HEADER])) ?? [];
  return { id, startedAt: performance.now() - Number(ageMs) };
}

function refuse(answer: Answer, refusal: Refusal): ApiError {
  const [code, message] = REFUSALS[refusal];
  const error = new ApiError(code, message);
  const headers = { 'Content-Type': 'application/json', [REFUSAL_HEADER]: refusal };
  answer(false, error.status, JSON.stringify(error.toBody(newId())), headers);
  return error;
}
