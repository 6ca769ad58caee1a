import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { BotCaller } from '#server/bots';
import { sendJson } from '#server/calls';
import { ApiError, DirectRoutes, EventStream, From, isJsonObject, Route } from '#server/core';
import { errorJson, type Message, readMessage, resultJson, RpcError } from './json-rpc.js';
import { ListChanges } from './list-changes.js';
import { Methods, type Response } from './methods.js';
import { ProgressReporter } from './progress.js';
import { OLDEST_REVISION, revisionOf, STATELESS_REVISION } from './revisions.js';
import { type Client, SESSION_HEADER, Sessions } from './sessions.js';

const BATCH_MESSAGES = 100;
const LIST_CHANGED = '"jsonrpc":"2.0","method":"notifications/tools/list_changed"';

/** What one message gets back. `accepted` is for a notification, and `dropped` for a call that was cancelled. */
type Reply = { json: string; status: number } | 'accepted' | 'dropped' | 'streaming';

const failed = (id: string | undefined, error: RpcError): Reply => ({
  json: errorJson(id, error),
  status: error.status,
});

function replyOf(id: string, response: Response): Reply {
  if (response === undefined) return 'dropped';
  return response instanceof RpcError
    ? failed(id, response)
    : { json: resultJson(id, response), status: 200 };
}

const unknownSession = (): ApiError =>
  new ApiError('NOT_FOUND', 'This MCP session is unknown or over. Initialize again.');

/** MCP's Streamable HTTP transport, for clients of every revision since 2025-03-26. */
@Controller()
export class McpController {
  constructor(
    private readonly methods: Methods,
    private readonly sessions: Sessions,
    private readonly listChanges: ListChanges,
    routes: DirectRoutes,
  ) {
    routes.serve('mcp', (reply) => this.post(reply));
  }

  private async post(reply: FastifyReply): Promise<void> {
    const { body } = reply.request;
    const answer = await (Array.isArray(body) ? this.takeBatch(body, reply) : this.take(body, reply, false));
    if (typeof answer === 'object') sendJson(reply, answer.json, answer.status);
    else if (answer === 'accepted') void reply.code(202).send();
    else if (answer === 'dropped') new EventStream(reply).end();
  }

  @Route('mcpStream')
  async stream(@From() caller: BotCaller, @Res() reply: FastifyReply): Promise<void> {
    const { sessionId } = this.sessionOf(reply);
    if (!sessionId) {
      notAllowed(reply);
      return;
    }
    await this.listChanges.add(caller.standing, () => ({
      stream: new EventStream(reply),
      sessionId,
      notice: `{${LIST_CHANGED}}`,
    }));
  }

  @Route('mcpEndSession')
  endSession(@Res() reply: FastifyReply): void {
    const client = this.sessionOf(reply);
    if (!client.sessionId) {
      notAllowed(reply);
      return;
    }
    this.sessions.end(client);
    this.listChanges.end(({ sessionId }) => sessionId === client.sessionId);
    void reply.code(204).send();
  }

  private async takeBatch(messages: unknown[], reply: FastifyReply): Promise<Reply> {
    const revision = reply.request.headers['mcp-protocol-version'] ?? OLDEST_REVISION;
    if (revision !== OLDEST_REVISION || messages.length === 0 || messages.length > BATCH_MESSAGES) {
      const rule = `Only ${OLDEST_REVISION} has batches, of 1 to ${BATCH_MESSAGES} messages. Send one message a request.`;
      return failed(undefined, new RpcError('invalidRequest', rule, 400));
    }
    const replies = await Promise.all(messages.map((message) => this.take(message, reply, true)));
    const answers = replies.filter((answer) => typeof answer === 'object').map(({ json }) => json);
    if (answers.length > 0) return { json: `[${answers.join(',')}]`, status: 200 };
    return replies.includes('dropped') ? 'dropped' : 'accepted';
  }

  private async take(value: unknown, reply: FastifyReply, isInBatch: boolean): Promise<Reply> {
    if (value instanceof ApiError) return failed(undefined, new RpcError('parse', value.message, 400));
    const message = readMessage(value);
    if (message instanceof RpcError) return failed(undefined, message);
    const { id, method, params } = message;
    const revision = revisionOf(message, reply.request.headers);
    if (revision instanceof RpcError) return failed(id, revision);
    if (isInBatch && method === 'initialize') {
      return failed(id, new RpcError('invalidRequest', 'Send initialize by itself, outside a batch.'));
    }

    const caller = reply.request.caller as BotCaller;
    const isStateless = revision === STATELESS_REVISION;
    const hasSession = !isStateless && method !== 'initialize';
    const client = hasSession ? this.sessionOf(reply) : { botId: caller.standing.botId, sessionId: '' };
    if (id === undefined) {
      if (hasSession && method === 'notifications/cancelled')
        this.sessions.cancel(client, JSON.stringify(params['requestId']));
      return 'accepted';
    }
    if (isStateless && method === 'subscriptions/listen') return this.listen(id, params, reply);
    const progress = isInBatch ? undefined : ProgressReporter.for(params, reply);
    const response = await this.methods.respond({
      request: { id, method, params },
      isStateless,
      caller,
      client,
      reply,
      onProgress: progress?.report,
    });
    const answer = replyOf(id, response);
    if (!progress?.stream) return answer;
    // A line break between JSON's tokens would end the event.
    progress.stream.end(typeof answer === 'object' ? answer.json.replaceAll('\r', ' ') : undefined);
    return 'streaming';
  }

  private async listen(
    id: string,
    { notifications }: Message['params'],
    reply: FastifyReply,
  ): Promise<Reply> {
    if (!isJsonObject(notifications)) {
      return failed(
        id,
        new RpcError('invalidParams', 'params.notifications must say what to listen for.', 400),
      );
    }
    const wantsTools = notifications['toolsListChanged'] === true;
    const meta = `"_meta":{"io.modelcontextprotocol/subscriptionId":${id}}`;
    await this.listChanges.add((reply.request.caller as BotCaller).standing, () => {
      const stream = new EventStream(reply);
      const granted = `"notifications":{${wantsTools ? '"toolsListChanged":true' : ''}}`;
      stream.send(
        `{"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{${meta},${granted}}}`,
      );
      return {
        stream,
        notice: wantsTools ? `{${LIST_CHANGED},"params":{${meta}}}` : undefined,
        farewell: resultJson(id, `{"resultType":"complete",${meta}}`),
      };
    });
    return 'streaming';
  }

  private sessionOf({ request }: FastifyReply): Client {
    const client = {
      botId: (request.caller as BotCaller).standing.botId,
      sessionId: (request.headers[SESSION_HEADER] as string | undefined) ?? '',
    };
    if (!this.sessions.isOpen(client)) throw unknownSession();
    return client;
  }
}

/** How a client learns that there is no stream to open or session to end, and that this is not the old SSE transport. */
function notAllowed(reply: FastifyReply): void {
  const error = new RpcError(
    'invalidRequest',
    'Without a session this endpoint takes only POST (MCP Streamable HTTP).',
  );
  sendJson(reply.header('allow', 'POST'), errorJson(undefined, error), 405);
}
