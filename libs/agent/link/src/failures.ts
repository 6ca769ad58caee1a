import type { IncomingMessage } from 'node:http';
import { CLOSE, type CloseReason, REFUSAL_HEADER } from '#common/protocol';
import { WrongFingerprintError } from '#host/pinning';
import type { Ending } from './events.js';

const REASONS = Object.keys(CLOSE) as CloseReason[];

export function endingOfResponse({ headers, statusCode = 0 }: IncomingMessage): Ending {
  const reason = REASONS.find((name) => name === headers[REFUSAL_HEADER]);
  if (reason) return { reason, detail: `the server answered HTTP ${statusCode} (${reason})` };
  return {
    reason: 'failed',
    detail: `the answer was HTTP ${statusCode}${explainStatus(statusCode, headers.location)}`,
  };
}

function explainStatus(status: number, location: string | undefined): string {
  if (location && status >= 300 && status < 400)
    return `, a redirect to ${location}. The key follows no redirect: set platform_url to the server's final address`;
  if (status === 407) return ': the proxy wants a user and password, as in http://user:password@proxy:3128';
  if (status === 401 || status === 403) return ', from a proxy or firewall in front of the server';
  if (status === 400)
    return '. Check platform_url, which needs https:// if the server speaks TLS, and that any proxy in front of the server passes WebSocket upgrades';
  if (status < 500)
    return '. Check platform_url, and that any proxy in front of the server passes WebSocket upgrades';
  return '';
}

export function endingOfClose(code: number, text: string): Ending {
  const reason = REASONS.find((name) => CLOSE[name] === code);
  if (reason) return { reason, detail: text || `the server closed the link (${reason})` };
  return { reason: 'failed', detail: `the link closed with code ${code}${text && `: ${text}`}` };
}

export function endingOfError(error: NodeJS.ErrnoException): Ending {
  const code = error.code ?? '';
  // When every address of a name fails, Node gives a code and no message.
  const cause = error.message.trim() || code;
  if (error instanceof WrongFingerprintError)
    return {
      reason: 'failed',
      detail:
        `${cause}. Either something on the way intercepts TLS, or the server has a new key. ` +
        "Change fingerprint in agent.yaml only to what the server's admin gives you",
    };
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code))
    return {
      reason: 'failed',
      detail: `${cause}. If the server made its own certificate, set fingerprint, and for a private CA set ca_file in agent.yaml`,
    };
  if (code === 'EPROTO')
    return {
      reason: 'failed',
      detail: 'the other end does not speak TLS. Check the https:// in platform_url',
    };
  return { reason: 'failed', detail: cause };
}
