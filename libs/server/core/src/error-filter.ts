import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { Gates } from './access.js';
import { ApiError } from './api-error.js';
import { isDatabaseDown } from './database.js';
import { Log } from './log.js';

export function sendError(reply: FastifyReply, error: ApiError): void {
  if (error.code === 'UNAUTHENTICATED') void reply.header('www-authenticate', 'Bearer');
  if (error.retryAfterSeconds) void reply.header('retry-after', error.retryAfterSeconds);
  void reply.code(error.status).type('application/json').send(error.toBody(reply.request.id));
}

/** For what Node could not read as a request. */
export function refuseConnection({ code }: NodeJS.ErrnoException, socket: Socket, requestId: string): void {
  const error =
    code === 'HPE_HEADER_OVERFLOW'
      ? new ApiError('TOO_LARGE', 'The headers are too large. Send fewer cookies, or a shorter URL.')
      : new ApiError(
          'INVALID_PARAM',
          `The request is not valid HTTP, or came too slowly.${'encrypted' in socket ? '' : ' This port has no TLS.'}`,
        );
  endWithError(socket, error, requestId);
  socket.destroySoon();
}

export function endWithError(socket: Socket, error: ApiError, requestId: string): void {
  const body = JSON.stringify(error.toBody(requestId));
  const head = `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status] ?? ''}\r\nConnection: close`;
  if (socket.writable)
    socket.end(`${head}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
}

/** Gives every failure the one error format. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(
    private readonly gates: Gates,
    private readonly log: Log,
  ) {}

  catch(error: unknown, host: ArgumentsHost): Promise<void> {
    return this.answer(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  async answer(error: unknown, reply: FastifyReply): Promise<void> {
    const explained = this.explain(error, reply);
    if (error instanceof HttpException) await this.gates.onUnreadBody?.(reply.request, explained);
    sendError(reply, explained);
  }

  private explain(error: unknown, { request }: FastifyReply): ApiError {
    if (error instanceof ApiError) return error;
    if (error instanceof HttpException && error.getStatus() < 500) {
      switch (error.getStatus()) {
        case 404:
          return new ApiError('NOT_FOUND', 'There is no such route. /api/public/openapi.json lists them.');
        case 413:
          return new ApiError(
            'TOO_LARGE',
            `The body is over ${request.routeOptions.bodyLimit} bytes. Send less.`,
          );
        case 415:
          return new ApiError(
            'INVALID_PARAM',
            'Send the body as JSON, with "Content-Type: application/json".',
          );
        default:
          return new ApiError('INVALID_PARAM', error.message);
      }
    }
    this.log.error('A request failed', error, { requestId: request.id, route: request.routeOptions.url });
    return isDatabaseDown(error)
      ? new ApiError('UNAVAILABLE', 'The server cannot reach its database. Try again shortly.')
      : new ApiError('INTERNAL', "The server failed. Its log has the cause, under this error's requestId.");
  }
}
