import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { randomBytes } from 'node:crypto';
import type { IncomingMessage, RequestListener, Server } from 'node:http';
import type { Socket } from 'node:net';
import { ROUTES } from '#common/contracts';
import type { Caller, Gates } from './access.js';
import { isLoopback } from './addresses.js';
import { ApiError } from './api-error.js';
import { endWithError, refuseConnection, sendError } from './error-filter.js';
import { parseBody, parseExact } from './json.js';
import type { Settings } from './settings.js';
import type { ServerCertificate } from './tls/server-certificate.js';
import { createTlsServer, type PlainHttpRule } from './tls/tls-server.js';

const MiB = 1024 * 1024;
const BODY_BYTES = { admin: MiB, bot: 8 * MiB };

const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

const TIMEOUTS = { requestTimeout: 120_000, keepAliveTimeout: 72_000 };

const HTTP_OPTIONS = {
  // Java's HTTP client offers an upgrade to HTTP/2 with every request, which must be served as it stands.
  shouldUpgradeCallback: ({ headers }: IncomingMessage): boolean =>
    headers.upgrade?.toLowerCase() === 'websocket',
};

const NEEDS_TLS =
  'This port speaks TLS, so use https://. Any key or password in this request was sent unencrypted. ' +
  'Behind a proxy that speaks plain http to it, start the server with --tls off.';

export function createHttpAdapter(
  settings: Settings,
  gates: Gates,
  certificate?: ServerCertificate,
): FastifyAdapter {
  const requestIdPrefix = `req_${randomBytes(4).toString('hex')}_`;
  let requests = 0;
  const nextRequestId = (): string => requestIdPrefix + (++requests).toString(36);
  const plain: PlainHttpRule = {
    admits: ({ remoteAddress = '' }) => settings.tls === 'remote' && isLoopback(remoteAddress),
    // Not a redirect, which would let a client go on sending its key in the clear unnoticed.
    refuse: (socket) => endWithError(socket, new ApiError('INVALID_PARAM', NEEDS_TLS), nextRequestId()),
  };
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    bodyLimit: BODY_BYTES.admin,
    ...TIMEOUTS,
    http: HTTP_OPTIONS,
    ...(certificate && {
      serverFactory: (handler: RequestListener): Server =>
        createTlsServer(certificate, { ...HTTP_OPTIONS, ...TIMEOUTS }, handler, plain),
    }),
    // Fastify's own answer while closing is not in our error format.
    return503OnClosing: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    genReqId: nextRequestId,
    clientErrorHandler: (error: NodeJS.ErrnoException, socket: Socket) =>
      refuseConnection(error, socket, nextRequestId()),
    rewriteUrl: (request: IncomingMessage) => settings.withoutBasePath(request.url ?? '/'),
    frameworkErrors: (_error: FastifyError, _request: FastifyRequest, reply: FastifyReply) => {
      sendError(
        reply,
        new ApiError('INVALID_PARAM', 'The URL is malformed. Check its length and its % escapes.'),
      );
    },
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  acceptOnlyJson(fastify);
  guardRoutes(fastify, settings, gates);
  return adapter;
}

/** Refusing forms and plain text also means that no other site's page can post here without a preflight. */
function acceptOnlyJson(fastify: FastifyInstance): void {
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser<Buffer>('application/json', { parseAs: 'buffer' }, (request, bytes, done) => {
    const carriesCall =
      request.caller?.actor.type === 'bot' || request.routeOptions.config.route === ROUTES.tryTool;
    const body = parseBody(bytes, carriesCall ? parseExact : JSON.parse);
    // A route that carries a call gets the fault as its body, to record it or to answer in JSON-RPC.
    if (body instanceof ApiError && !carriesCall) done(body);
    else done(null, body);
  });
}

/** The gate runs before the body is read, so a stranger cannot make the server parse anything large. */
function guardRoutes(fastify: FastifyInstance, settings: Settings, gates: Gates): void {
  fastify.decorateRequest('caller', null);
  fastify.addHook('onRoute', (options) => {
    const route = options.config?.route;
    if (!route) throw new Error(`The route ${options.url} does not declare who may call it.`);
    const kind = route.access === 'bot' ? 'bot' : 'member';
    if (kind === 'bot') options.bodyLimit = BODY_BYTES.bot;

    options.onRequest = (request, reply, done): void => {
      if (kind === 'bot') checkOrigin(request.headers.origin, settings);
      else void reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
      if (route.access === 'public') {
        done();
        return;
      }
      const gate = gates[kind];
      if (!gate) throw new Error(`No gate admits a ${kind}.`);
      const admit = (caller: Caller): void => {
        request.caller = caller;
        done();
      };
      const caller = gate(request, route);
      if (caller instanceof Promise) caller.then(admit, done);
      else admit(caller);
    };
  });
}

/** MCP requires this against DNS rebinding, which is why the Host header has no say. */
function checkOrigin(origin: string | undefined, settings: Settings): void {
  if (origin === undefined || LOOPBACK_ORIGIN.test(origin) || origin === new URL(settings.publicUrl).origin)
    return;
  throw new ApiError(
    'PERMISSION_DENIED',
    'Pages of another site may not call this server. Call it from a program.',
  );
}
