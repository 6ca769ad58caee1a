import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { StartError } from '../settings.js';

export interface KeyPairFiles {
  cert: string;
  key: string;
}

export interface KeyPair {
  /** The files' text. `cert` may go on with the issuers' certificates. */
  pem: { cert: string; key: string };
  leaf: X509Certificate;
}

const READ_FAULTS: Partial<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EACCES: "the server's user may not read it",
  EISDIR: 'it is a folder',
};

function read(what: string, file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new StartError(`Cannot read the TLS ${what} ${file}: ${READ_FAULTS[code] ?? message}.`);
  }
}

function parsed<T>(parse: () => T, fault: string): T {
  try {
    return parse();
  } catch {
    throw new StartError(fault);
  }
}

export function readKey(file: string): KeyObject {
  const pem = read('key', file);
  if (/^(-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(pem))
    throw new StartError(`The TLS key ${file} has a passphrase. Give the server a copy without one.`);
  return parsed(() => createPrivateKey(pem), `The TLS key ${file} holds no PEM private key.`);
}

/** Refuses, with the cause, whatever would otherwise show only as failed handshakes. */
export function readKeyPair(files: KeyPairFiles): KeyPair {
  const cert = read('certificate', files.cert);
  const subject = `The TLS certificate ${files.cert}`;
  const leaf = parsed(() => new X509Certificate(cert), `${subject} holds no PEM certificate.`);
  const key = readKey(files.key);
  if (!leaf.checkPrivateKey(key))
    throw new StartError(
      `${subject} does not belong to the key ${files.key}. In a chain, the server's own certificate comes first.`,
    );
  if (leaf.validToDate.getTime() < Date.now())
    throw new StartError(`${subject} expired at ${leaf.validToDate.toISOString()}. Renew it.`);
  if (leaf.validFromDate.getTime() > Date.now())
    throw new StartError(
      `${subject} is not valid until ${leaf.validFromDate.toISOString()}. Check this machine's clock.`,
    );
  const pem = { cert, key: key.export({ type: 'pkcs8', format: 'pem' }).toString() };
  try {
    createSecureContext(pem);
  } catch (error) {
    throw new StartError(`${subject} cannot be used: ${(error as Error).message}.`);
  }
  return { pem, leaf };
}

export function covers(certificate: X509Certificate, host: string): boolean {
  return (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host)) !== undefined;
}

/** The host names and addresses that it is for, without wildcards. */
export function namesIn({ subjectAltName = '' }: X509Certificate): string[] {
  return subjectAltName
    .split(', ')
    .flatMap((entry) => /^(?:DNS|IP Address):([\w.:-]+)$/.exec(entry)?.[1] ?? []);
}

export function daysLeft({ validToDate }: X509Certificate): number {
  return (validToDate.getTime() - Date.now()) / 86_400_000;
}
