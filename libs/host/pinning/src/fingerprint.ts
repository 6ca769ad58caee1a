import { createHash, type X509Certificate } from 'node:crypto';

export const FINGERPRINT_RULE =
  'must be sha256// and 44 characters of base64, as the server prints it when it starts';

/**
 * The SHA-256 of the public key, as curl's --pinnedpubkey takes it. Unlike a hash of the certificate, it outlasts a
 * renewal and a change of address.
 */
export function fingerprintOf({ publicKey }: X509Certificate): string {
  const key = publicKey.export({ type: 'spki', format: 'der' });
  return `sha256//${createHash('sha256').update(key).digest('base64')}`;
}

/** Gives the spelling of `fingerprintOf`, or undefined for what is no fingerprint. The prefix may be left out. */
export function parseFingerprint(text: string): string | undefined {
  const [, hash] = /^(?:sha256\/\/?)?([a-z0-9+/]{43}=)$/i.exec(text.trim()) ?? [];
  return hash && `sha256//${hash}`;
}
