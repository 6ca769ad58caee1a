import { Injectable, Optional } from '@nestjs/common';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { type AgentKey, ROUTES } from '#common/contracts';
import { fingerprintOf } from '#host/pinning';
import { hostOf, isLoopback, isWildcard, ServerCertificate, Settings } from '#server/core';

type Commands = Pick<AgentKey, 'installCommand' | 'startCommand' | 'serverUrl'>;

const PROBE_MS = 2000;

/** It goes into a shell command. */
const PLAIN_HOST = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;

/** Words the commands that bring an agent online, so that they work as they are on another machine. */
@Injectable()
export class InstallCommands {
  constructor(
    private readonly settings: Settings,
    @Optional() private readonly certificate?: ServerCertificate,
  ) {}

  /** `reachedAt` is the Host header of the admin's request. */
  async for(key: string, reachedAt = ''): Promise<Commands> {
    const pin = await this.pin();
    const url = pin ? this.pinnedUrl(reachedAt) : this.settings.publicUrl;
    const installer = url + ROUTES.agentInstaller.path;
    // The brackets of an IPv6 address are a pattern to the shell and to curl.
    const source = installer.includes('[') ? `-g "${installer}"` : installer;
    // -k waives the check of the issuer. curl checks the pin all the same.
    const curl = pin ? `curl -fsSL -k --pinnedpubkey "${pin}"` : 'curl -fsSL';
    const options = [`--url "${url}"`];
    if (pin) options.push(`--fingerprint "${pin}"`);
    if (url.startsWith('http:') && !isLoopback(hostOf(url))) options.push('--allow-plain-http');
    return {
      installCommand: `${curl} ${source} | sh -s -- "${key}" ${options.join(' ')}`,
      startCommand: '~/.gatehouse/bin/gatehouse-agent start',
      serverUrl: url,
    };
  }

  private async pin(): Promise<string | undefined> {
    const { certificate, settings } = this;
    if (!certificate?.isPinned) return undefined;
    const { fingerprint } = certificate;
    if (settings.tlsPin || !settings.hasPublicUrl) return fingerprint;
    // A proxy may answer there with a certificate of its own, which agents then check against their CAs. No answer
    // means nothing: behind NAT, a server often cannot reach its own public address.
    const shown = await fingerprintAt(settings.publicUrl);
    return shown === undefined || shown === fingerprint ? fingerprint : undefined;
  }

  /** An address that has just worked for the admin beats the server's guess, which knows nothing of NAT or DNS. */
  private pinnedUrl(reachedAt: string): string {
    const { hasPublicUrl, host, publicUrl } = this.settings;
    const url = `https://${reachedAt}`;
    if (hasPublicUrl || !isWildcard(host) || !PLAIN_HOST.test(reachedAt) || !URL.canParse(url))
      return publicUrl;
    return isLoopback(hostOf(url)) || isWildcard(hostOf(url)) ? publicUrl : url;
  }
}

/** Only a handshake: nothing is sent. */
function fingerprintAt(url: string): Promise<string | undefined> {
  const host = hostOf(url);
  const port = Number(new URL(url).port || 443);
  const socket = connect({
    host,
    port,
    servername: isIP(host) ? undefined : host,
    rejectUnauthorized: false,
  });
  const deadline = setTimeout(() => socket.destroy(), PROBE_MS);
  let shown: string | undefined;
  socket.once('secureConnect', () => {
    const certificate = socket.getPeerX509Certificate();
    shown = certificate && fingerprintOf(certificate);
    socket.destroy();
  });
  return new Promise((resolve) => {
    socket
      .on('error', () => undefined)
      .once('close', () => {
        clearTimeout(deadline);
        resolve(shown);
      });
  });
}
