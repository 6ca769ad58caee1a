import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect, isIP } from 'node:net';
import { type AgentConfig, isExposed, proxyFor } from '#agent/config';
import { createDialer, endingOfError, endingOfResponse } from '#agent/link';
import { CHECK_HEADER, CHECK_SUBPROTOCOL } from '#common/protocol';
import { WrongFingerprintError } from '#host/pinning';
import { failed, type Finding, ok, skipped, warning } from './finding.js';

const WAIT_MS = 10_000;
const ORDER = ['proxy', 'dns', 'connection', 'tls', 'key'];

const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
const causeOf = (error: unknown): string => {
  const { name, message, code } = error as NodeJS.ErrnoException;
  return name === 'AbortError' ? `no answer within ${WAIT_MS / 1000} s` : message.trim() || (code ?? name);
};

/** Follows the agent's own way to the server, step by step, and stops at the first that fails. */
export async function checkNetwork(config: AgentConfig): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for await (const finding of steps(config)) {
    findings.set(finding.check, finding);
    if (finding.status === 'failed') break;
  }
  return ORDER.map((check) => findings.get(check) ?? skipped(check));
}

async function* steps(config: AgentConfig): AsyncGenerator<Finding> {
  const server = new URL(config.platformUrl);
  let proxy;
  try {
    proxy = proxyFor(server, process.env);
  } catch (error) {
    yield failed('proxy', causeOf(error), 'SOCKS and PAC are not supported. Name an HTTP proxy.');
    return;
  }
  yield ok(
    'proxy',
    proxy ? `The way leads through ${proxy.host}, which looks up the server's name.` : 'None is used.',
  );
  const remedy = proxy
    ? `Correct the proxy variable, or add ${server.hostname} to NO_PROXY.`
    : 'Check platform_url, and your network or VPN. Behind a proxy, set HTTPS_PROXY.';
  yield await checkName(hostOf(proxy ?? server), remedy);
  yield await checkPort(
    proxy ?? server,
    proxy ? remedy : `${remedy} The server must run, and listens on loopback unless it is given --host.`,
  );
  yield* interpret(await knock(config, proxy), config, proxy);
}

async function checkName(host: string, remedy: string): Promise<Finding> {
  if (isIP(host)) return ok('dns', `${host} needs no look-up.`);
  try {
    const addresses = await lookup(host, { all: true });
    return ok('dns', `${host} is ${addresses.map(({ address }) => address).join(', ')}`);
  } catch (error) {
    return failed('dns', `${host} cannot be looked up: ${causeOf(error)}`, remedy);
  }
}

async function checkPort(url: URL, remedy: string): Promise<Finding> {
  const socket = connect({
    host: hostOf(url),
    port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
  });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(WAIT_MS) });
    return ok('connection', `${url.host} answers.`);
  } catch (error) {
    return failed('connection', `${url.host} cannot be reached: ${causeOf(error)}`, remedy);
  } finally {
    socket.destroy();
  }
}

/** Dials as the agent does, but in a protocol for which no server opens a link. So a running agent keeps its own. */
async function knock(
  { platformUrl: url, agentKey: key, ca, fingerprint }: AgentConfig,
  proxy: URL | undefined,
): Promise<IncomingMessage | Error> {
  const dial = await createDialer({
    url,
    key,
    ca,
    fingerprint,
    proxy,
    handshakeTimeoutMs: WAIT_MS,
    subprotocol: CHECK_SUBPROTOCOL,
  });
  const socket = dial();
  socket
    .on('error', () => undefined)
    .on('open', () => socket.emit('error', new Error('what answers is not a Gatehouse server')));
  try {
    const [, response] = (await once(socket, 'unexpected-response', {
      signal: AbortSignal.timeout(WAIT_MS),
    })) as [unknown, IncomingMessage];
    return response;
  } catch (error) {
    return error as Error;
  } finally {
    socket.terminate();
  }
}

function* interpret(
  answer: IncomingMessage | NodeJS.ErrnoException,
  config: AgentConfig,
  proxy: URL | undefined,
): Generator<Finding> {
  const isSecure = config.platformUrl.startsWith('https:');
  if (answer instanceof Error) {
    yield isSecure
      ? tlsFailure(answer)
      : failed(
          'connection',
          causeOf(answer),
          'Check platform_url, which needs https:// if the server speaks TLS.',
        );
    return;
  }
  const { reason, detail } = endingOfResponse(answer);
  // A proxy's refusal of the tunnel arrives as if it were the server's answer, but outside TLS.
  if (proxy && (answer.statusCode === 407 || (isSecure && !('encrypted' in answer.socket)))) {
    yield failed(
      'proxy',
      `${proxy.host} opens no tunnel to the server: HTTP ${answer.statusCode ?? 0}`,
      answer.statusCode === 407
        ? 'Put a user and password in the proxy variable, as in http://user:password@proxy:3128'
        : "Check platform_url, ask the proxy's admin to allow it, or add it to NO_PROXY.",
    );
    return;
  }
  yield describeTrust(config, isSecure);
  if (answer.headers[CHECK_HEADER]) yield ok('key', 'The server accepts it.');
  else if (reason === 'revoked')
    yield failed(
      'key',
      'The server does not know this key.',
      'Have an admin regenerate it, and run the install command that this gives.',
    );
  else if (reason === 'disabled')
    yield failed('key', 'The key is right, but the agent is disabled.', 'Ask an admin to enable it.');
  else if (reason === 'incompatible')
    yield warning(
      'key',
      'The key is right, but the server is of another version.',
      "If the agent does not connect, run that server's install command again.",
    );
  else
    yield failed(
      'key',
      `It could not be checked: ${detail}`,
      'Check that the server and its database run, and that platform_url is its public address.',
    );
}

function tlsFailure(error: NodeJS.ErrnoException): Finding {
  const code = error.code ?? '';
  const advise = (remedy: string): Finding => failed('tls', causeOf(error), remedy);
  if (error instanceof WrongFingerprintError)
    return advise(
      "Either something on the way intercepts TLS, or the server has a new key. Change fingerprint only to what the server's admin gives you.",
    );
  if (/SELF_SIGNED|UNABLE_TO_(?:GET_ISSUER|VERIFY)/.test(code))
    return advise(
      'If the server made its own certificate, set fingerprint to what its admin gives you. For a private CA, set ca_file.',
    );
  if (/CERT_(?:HAS_EXPIRED|NOT_YET_VALID)/.test(code))
    return advise(
      "Check this machine's clock. If it is right, the server's admin must renew the certificate.",
    );
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return advise('In platform_url, use a name that the certificate holds.');
  const message = error.name === 'AbortError' ? causeOf(error) : endingOfError(error).detail;
  return failed('tls', message, 'Check the scheme and port of platform_url, and any firewall on the way.');
}

function describeTrust({ platformUrl, fingerprint, ca }: AgentConfig, isSecure: boolean): Finding {
  if (isSecure)
    return ok(
      'tls',
      fingerprint
        ? 'The server holds the pinned key.'
        : `The certificate is trusted through ${ca ? 'ca_file' : 'a public CA'}.`,
    );
  return isExposed(platformUrl)
    ? warning(
        'tls',
        'The link is plain http, so anyone on the way can read the key and send commands.',
        'Use https, and remove allow_plain_http.',
      )
    : ok('tls', 'None is needed on loopback.');
}
