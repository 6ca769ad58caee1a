import 'reflect-metadata';
import { KeyObject, type webcrypto, X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { fingerprintOf } from '#host/pinning';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const inDays = (days: number): Date => new Date(Date.now() + days * 86_400_000);

export interface TestCertificate {
  subject: string;
  keys: webcrypto.CryptoKeyPair;
  cert: string;
  key: string;
  fingerprint: string;
}

interface Wanted {
  issuer?: TestCertificate;
  isCa?: boolean;
  /** In days from now. */
  from?: number;
  to?: number;
}

/** A certificate for 127.0.0.1 with a new key, which signs it unless there is an `issuer`. */
export async function makeCertificate({
  issuer,
  isCa = false,
  from = -1,
  to = 30,
}: Wanted = {}): Promise<TestCertificate> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const subject = isCa ? 'CN=Test CA' : 'CN=Test server';
  const made = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: inDays(from),
    notAfter: inDays(to),
    extensions: [
      new x509.BasicConstraintsExtension(isCa),
      new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]),
    ],
  });
  const cert = `${made.toString('pem')}\n`;
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { subject, keys, cert, key, fingerprint: fingerprintOf(new X509Certificate(cert)) };
}
