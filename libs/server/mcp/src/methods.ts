import type { CallToolResult, InitializeResult, ServerCapabilities } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Catalogs } from '#server/bindings';
import type { BotCaller } from '#server/bots';
import { CallPipeline, cancelOnHangUp } from '#server/calls';
import { ApiError, appendFields, clip, serverVersion } from '#server/core';
import { Cancellation, type Progress } from '#server/gateway';
import { type Message, RpcError } from './json-rpc.js';
import { HANDSHAKE_REVISIONS, NEWEST_HANDSHAKE_REVISION, REVISIONS } from './revisions.js';
import { type Client, SESSION_HEADER, Sessions } from './sessions.js';

/** One request, and where it came from. */
export interface Exchange {
  request: Message & { id: string };
  isStateless: boolean;
  caller: BotCaller;
  client: Client;
  reply: FastifyReply;
  onProgress?: (progress: Progress) => void;
}

/** A result's JSON text, an error, or nothing for a call that its client has cancelled. */
export type Response = string | RpcError | undefined;

const CAPABILITIES: ServerCapabilities = { tools: { listChanged: true } };
const COMPLETE = '"resultType":"complete"';

/** What each MCP request does. */
@Injectable()
export class Methods {
  private readonly serverInfo = { name: 'gatehouse', title: 'Gatehouse', version: serverVersion() };

  /** A bot's tools are its own, and may change at any moment. */
  private readonly uncacheable =
    `${COMPLETE},"ttlMs":0,"cacheScope":"private",` +
    `"_meta":${JSON.stringify({ 'io.modelcontextprotocol/serverInfo': this.serverInfo })}`;

  constructor(
    private readonly catalogs: Catalogs,
    private readonly pipeline: CallPipeline,
    private readonly sessions: Sessions,
  ) {}

  respond(exchange: Exchange): Response | Promise<Response> {
    const { request, isStateless } = exchange;
    const { method } = request;
    if (method === 'tools/call') return this.callTool(exchange);
    if (method === 'tools/list') return this.listTools(exchange);
    if (isStateless && method === 'server/discover') {
      return appendFields(
        JSON.stringify({ supportedVersions: REVISIONS, capabilities: CAPABILITIES }),
        this.uncacheable,
      );
    }
    if (!isStateless && method === 'initialize') return this.initialize(exchange);
    if (!isStateless && method === 'ping') return '{}';
    // To a 2025 client, a 404 means that its session has ended.
    return new RpcError(
      'methodNotFound',
      `This server has no method "${clip(method, 100)}".`,
      isStateless ? 404 : 200,
    );
  }

  private initialize({ request, client, reply }: Exchange): string {
    const wanted = request.params['protocolVersion'];
    const protocolVersion =
      HANDSHAKE_REVISIONS.find((revision) => revision === wanted) ?? NEWEST_HANDSHAKE_REVISION;
    void reply.header(SESSION_HEADER, this.sessions.start(client.botId));
    const result: InitializeResult = {
      protocolVersion,
      capabilities: CAPABILITIES,
      serverInfo: this.serverInfo,
    };
    return JSON.stringify(result);
  }

  private async listTools({ request, isStateless, caller }: Exchange): Promise<Response> {
    if (request.params['cursor'])
      return new RpcError('invalidParams', 'This list has one page. Send no cursor.');
    return `{"tools":${await this.catalogs.listJson(caller.standing)}${isStateless ? `,${this.uncacheable}` : ''}}`;
  }

  private async callTool({
    request,
    isStateless,
    caller,
    client,
    reply,
    onProgress,
  }: Exchange): Promise<Response> {
    const { name } = request.params;
    if (typeof name !== 'string') return new RpcError('invalidParams', "params.name must be a tool's name.");
    // For a 2025 client a dropped connection is no cancel: it sends a notification.
    const cancellation = isStateless ? cancelOnHangUp(reply) : new Cancellation();
    const untrack = isStateless
      ? undefined
      : this.sessions.track({
          botId: client.botId,
          sessionId: client.sessionId,
          requestId: request.id,
          cancellation,
        });
    let answer;
    try {
      answer = await this.pipeline.call({
        caller,
        name,
        arguments: request.params['arguments'] ?? {},
        cancellation,
        onProgress,
      });
    } finally {
      untrack?.();
    }
    if (cancellation.isRequested) return undefined;
    const result = answer instanceof ApiError ? asToolResult(answer, reply.request.id) : answer.resultJson;
    return isStateless && typeof result === 'string' ? appendFields(result, COMPLETE) : result;
  }
}

/** Clients show a model the results that are errors, and not the errors of the protocol. */
function asToolResult(error: ApiError, requestId: string): string | RpcError {
  const body = error.toBody(requestId);
  if (error.code === 'TOOL_NOT_FOUND') return new RpcError('invalidParams', error.message, 200, body);
  const result: CallToolResult = { content: [{ type: 'text', text: JSON.stringify(body) }], isError: true };
  return JSON.stringify(result);
}
