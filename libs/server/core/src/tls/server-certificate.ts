import type { X509Certificate } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { fingerprintOf } from '#host/pinning';
import { hostOf, isLoopback, reachableAddresses } from '../addresses.js';
import type { Log } from '../log.js';
import type { Settings } from '../settings.js';
import { covers, daysLeft, type KeyPair, namesIn, readKeyPair } from './key-pair.js';
import { ownKeyPair } from './own-certificate.js';

const CHECK_EVERY_MS = 3_600_000;
const WARN_DAYS = 3;

/** What the server shows in a handshake: the admin's certificate or its own, kept up to date while it runs. */
export class ServerCertificate implements Disposable {
  private readonly listeners: (() => void)[] = [];
  private readonly timer: NodeJS.Timeout;
  private readonly watched: string[];

  private constructor(
    private current: KeyPair,
    private readonly load: () => KeyPair | Promise<KeyPair>,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.timer = setInterval(this.refresh, CHECK_EVERY_MS);
    this.watched = settings.tlsFiles ? [settings.tlsFiles.cert, settings.tlsFiles.key] : [];
    // Polling follows the links that certbot and Kubernetes swap, which fs.watch does not.
    for (const file of this.watched) watchFile(file, { interval: 1000 }, this.refresh);
    this.warnOfExpiry();
  }

  /** Undefined when the server speaks plain http. */
  static async open(settings: Settings, log: Log): Promise<ServerCertificate | undefined> {
    if (settings.tls === 'off') return undefined;
    const { tlsFiles, dataDir, publicUrl, host } = settings;
    const publicHost = publicUrl ? hostOf(publicUrl) : reachableAddresses(host)[0];
    const load = (): KeyPair | Promise<KeyPair> =>
      tlsFiles ? readKeyPair(tlsFiles) : ownKeyPair(dataDir, publicHost);
    return new ServerCertificate(await load(), load, settings, log);
  }

  get pem(): KeyPair['pem'] {
    return this.current.pem;
  }

  get leaf(): X509Certificate {
    return this.current.leaf;
  }

  get fingerprint(): string {
    return fingerprintOf(this.leaf);
  }

  /** A certificate from a CA is not pinned unless the admin asks, since its renewal usually brings a new key. */
  get isPinned(): boolean {
    return this.settings.tlsPin ?? this.leaf.verify(this.leaf.publicKey);
  }

  covers(host: string): boolean {
    return covers(this.leaf, host);
  }

  /** The first of these addresses that clients will accept, or else a name that they will. */
  hostAmong(addresses: [string, ...string[]]): string {
    const [likeliest] = addresses;
    const names = namesIn(this.leaf).filter((name) => isLoopback(name) === isLoopback(likeliest));
    return addresses.find((address) => this.covers(address)) ?? names[0] ?? likeliest;
  }

  onRenewal(listener: () => void): void {
    this.listeners.push(listener);
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    for (const file of this.watched) unwatchFile(file, this.refresh);
  }

  private readonly refresh = (): void => {
    this.renew().catch((error: unknown) =>
      this.log.warn(`The TLS certificate in use stays. ${(error as Error).message}`),
    );
  };

  private async renew(): Promise<void> {
    const next = await this.load();
    if (next.pem.cert !== this.pem.cert) {
      const pinned = this.isPinned && this.fingerprint;
      this.current = next;
      for (const listener of this.listeners) listener();
      this.log.info('A renewed TLS certificate is in use', { validTo: this.leaf.validToDate });
      if (pinned && pinned !== this.fingerprint)
        this.log.warn(
          `The TLS key has changed. Agents that pin the old one need the fingerprint ${this.fingerprint}`,
        );
    }
    this.warnOfExpiry();
  }

  private warnOfExpiry(): void {
    if (daysLeft(this.leaf) < WARN_DAYS)
      this.log.warn(`The TLS certificate expires at ${this.leaf.validToDate.toISOString()}. Renew it.`);
  }
}
