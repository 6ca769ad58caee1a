import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import {
  agentFrame,
  type AgentFrame,
  CLOSE,
  type CloseReason,
  decodeMessage,
  type FrameOf,
  FrameSender,
  LINK_LIMITS,
  ProtocolError,
  type ServerFrame,
} from '#common/protocol';
import type { AgentRow } from '#server/agents';
import type { Caller, Settings } from '#server/core';
import { Heartbeat } from './heartbeat.js';
import { type CallEnd, type Cancellation, PendingCalls, type Progress } from './pending-calls.js';

/** An agent that the handshake let in. */
export interface Visitor {
  agent: Pick<AgentRow, 'id' | 'name' | 'workspaceId' | 'keyHash'>;
  caller: Caller;
  process: { id: string; startedAt: number };
}

export interface OutgoingCall {
  source: string;
  tool: string;
  bot: string;
  limitsJson: string;
  argumentsJson: string;
  credentialsJson: string | undefined;
  onProgress: ((progress: Progress) => void) | undefined;
}

interface LinkEvents {
  onRegister(link: Link, offer: FrameOf<'register'>): void;
  onDraining(link: Link): void;
  /** Called once, as soon as the link takes no more calls. */
  onEnd(link: Link, cause: string): void;
}

/** A peer that does not answer a close frame is cut off after this long. */
const CLOSE_GRACE_MS = 2000;

/** One agent's live connection. */
export class Link {
  /** The sources whose tools may be called: none until the agent has registered, and none once it drains. */
  sources: ReadonlySet<string> = new Set();
  isEnded = false;
  isDraining = false;
  private readonly heartbeat: Heartbeat;
  private readonly sender = new FrameSender<ServerFrame>((message) => this.socket.send(message));
  private readonly pending = new PendingCalls((id) => this.send({ type: 'cancel', id }));

  constructor(
    readonly visitor: Visitor,
    private readonly socket: WebSocket,
    wire: Socket,
    private readonly settings: Settings,
    private readonly events: LinkEvents,
  ) {
    this.heartbeat = new Heartbeat(
      settings,
      () => socket.ping(),
      () => {
        this.end(`silent for ${settings.offlineAfterMs / 1000} s`);
        socket.terminate();
      },
    );
    // Any byte counts, since a pong has to wait behind a large result on a slow line.
    wire.on('data', () => this.heartbeat.heard());
    socket.on('message', (data: Buffer) => this.receive(data));
    socket.on('error', (error) => this.end(error.message));
    socket.on('close', (code) =>
      this.end(code === 1006 ? 'the connection was lost' : 'the agent closed the connection'),
    );
  }

  get workspaceId(): string {
    return this.visitor.agent.workspaceId;
  }

  get lastHeardAt(): number {
    return this.heartbeat.lastHeardAt;
  }

  get isFull(): boolean {
    return (
      this.pending.size >= LINK_LIMITS.callsInFlight || this.socket.bufferedAmount > LINK_LIMITS.backlogBytes
    );
  }

  offers(source: string): boolean {
    return !this.isEnded && !this.isDraining && this.sources.has(source);
  }

  call(
    { source, tool, bot, limitsJson, argumentsJson, credentialsJson, onProgress }: OutgoingCall,
    cancellation: Cancellation,
  ): Promise<CallEnd> {
    const send = (id: number): void => {
      const frame = { type: 'call', id, source, tool, bot, progress: onProgress && true } as const;
      if (credentialsJson) this.sender.send(frame, limitsJson, argumentsJson, credentialsJson);
      else this.sender.send(frame, limitsJson, argumentsJson);
    };
    return this.pending.start(send, this.settings.callTimeoutMs, cancellation, onProgress);
  }

  send(frame: ServerFrame): void {
    if (!this.isEnded) this.sender.send(frame);
  }

  close(reason: CloseReason, cause: string): void {
    if (this.isEnded) return;
    this.end(cause);
    // A close frame holds 123 bytes of reason.
    this.socket.close(CLOSE[reason], cause.replace(/[^ -~]/g, '?').slice(0, 123));
    setTimeout(() => this.socket.terminate(), CLOSE_GRACE_MS).unref();
  }

  private end(cause: string): void {
    if (this.isEnded) return;
    this.isEnded = true;
    this.heartbeat.stop();
    this.pending.loseAll();
    this.events.onEnd(this, cause);
  }

  private receive(data: Buffer): void {
    try {
      for (const { frame, bodies } of decodeMessage(data.toString(), agentFrame)) {
        if (this.isEnded) return;
        this.handle(frame, bodies[0]);
      }
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.close('malformed', error.message);
    }
  }

  private handle(frame: AgentFrame, body = ''): void {
    switch (frame.type) {
      case 'result':
        this.pending.end(frame.id, { kind: 'result', json: body });
        break;
      case 'refused':
        this.pending.end(frame.id, { kind: 'refused', refusal: frame });
        break;
      case 'progress':
        this.pending.report(frame);
        break;
      case 'interrupted':
        this.pending.end(frame.id, { kind: 'interrupted', interruption: frame });
        break;
      case 'register':
        this.events.onRegister(this, frame);
        break;
      case 'draining':
        if (this.isDraining) break;
        this.isDraining = true;
        this.events.onDraining(this);
    }
  }
}
