import type { FastifyReply } from 'fastify';
import { EventStream, isJsonObject, type JsonObject } from '#server/core';
import type { Progress } from '#server/gateway';

/** Turns a call's answer into an event stream once there is progress to tell of. Most calls never need one. */
export class ProgressReporter {
  stream: EventStream | undefined;
  private last = -Infinity;

  private constructor(
    private readonly token: unknown,
    private readonly reply: FastifyReply,
  ) {}

  /** Nothing unless the client asked for progress and can read a stream. */
  static for({ _meta: meta }: JsonObject, reply: FastifyReply): ProgressReporter | undefined {
    const token = isJsonObject(meta) ? meta['progressToken'] : undefined;
    if (token === undefined || !/^["\d-].{0,1023}$/s.test(JSON.stringify(token))) return undefined;
    const canRead = /text\/event-stream|\*\/\*/i.test(reply.request.headers.accept ?? '*/*');
    return canRead ? new ProgressReporter(token, reply) : undefined;
  }

  readonly report = ({ progress, total, message }: Progress): void => {
    // MCP wants it to rise. And a client that reads slowly should lose progress, not its result.
    if (progress <= this.last || this.reply.raw.writableNeedDrain) return;
    this.last = progress;
    const params = { progressToken: this.token, progress, total, message };
    this.stream ??= new EventStream(this.reply);
    this.stream.send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/progress', params }));
  };
}
