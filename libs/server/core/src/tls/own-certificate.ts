import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { isIP, SocketAddress } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { reachableAddresses } from '../addresses.js';
import {
  covers,
  daysLeft,
  type KeyPair,
  type KeyPairFiles,
  namesIn,
  readKey,
  readKeyPair,
} from './key-pair.js';

const DAY_MS = 86_400_000;
/** Apple's systems refuse a certificate that lasts more than 825 days, even one that their user trusts. */
const VALID_DAYS = 820;
const RENEW_DAYS = 30;
const MAX_NAMES = 64;

/**
 * The server's self-signed certificate. The key is made once, since agents pin it. The certificate is made again only
 * when it nears its end or does not cover `publicHost`, since bots and browsers trust that very file.
 */
export async function ownKeyPair(dataDir: string, publicHost: string): Promise<KeyPair> {
  const folder = join(dataDir, 'tls');
  const files = { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
  if (!existsSync(files.key)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    replace(files.key, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  }
  const current = usable(files);
  if (current && covers(current.leaf, publicHost) && daysLeft(current.leaf) > RENEW_DAYS) return current;

  const local = ['localhost', '127.0.0.1', '::1', hostname()];
  const names = [
    publicHost,
    ...local,
    ...reachableAddresses('::'),
    ...(current ? namesIn(current.leaf) : []),
  ];
  replace(
    files.cert,
    await selfSign(readKey(files.key), [...new Set(names.map(oneSpelling))].slice(0, MAX_NAMES)),
  );
  return readKeyPair(files);
}

/** Whatever is wrong with the certificate, a new one mends it. A damaged key is reported when that is signed. */
function usable(files: KeyPairFiles): KeyPair | undefined {
  try {
    return readKeyPair(files);
  } catch {
    return undefined;
  }
}

function oneSpelling(name: string): string {
  return isIP(name) === 6 ? new SocketAddress({ address: name, family: 'ipv6' }).address : name.toLowerCase();
}

function replace(file: string, text: string | Buffer): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

async function selfSign(key: KeyObject, names: string[]): Promise<string> {
  // Loaded here, since it is needed once in two years.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const publicKey = createPublicKey(key).toCryptoKey(algorithm, true, ['verify']);
  const keyId = await x509.SubjectKeyIdentifierExtension.create(publicKey);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Clients look a trusted certificate up by its name, so two servers must not share one.
    name: `CN=Gatehouse ${keyId.keyId.slice(0, 8)}`,
    keys: { publicKey, privateKey: key.toCryptoKey(algorithm, false, ['sign']) },
    signingAlgorithm: algorithm,
    // Some clients' clocks run behind.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
    extensions: [
      // Not a CA, so whoever trusts it trusts it for its own names alone.
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      keyId,
      new x509.AuthorityKeyIdentifierExtension(keyId.keyId),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}
