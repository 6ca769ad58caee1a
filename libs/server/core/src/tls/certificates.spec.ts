import { createPrivateKey } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { fingerprintOf } from '#host/pinning';
import { makeCertificate } from '#testing/certificates';
import { Log } from '../log.js';
import { Settings } from '../settings.js';
import { covers, readKeyPair } from './key-pair.js';
import { ownKeyPair } from './own-certificate.js';
import { ServerCertificate } from './server-certificate.js';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'tls-'))));
afterEach(() => {
  jest.useRealTimers();
  rmSync(folder, { recursive: true });
});

function write({ cert, key }) {
  const files = { cert: join(folder, 'cert'), key: join(folder, 'key') };
  writeFileSync(files.cert, cert);
  writeFileSync(files.key, key);
  return files;
}

describe('settings', () => {
  const files = { tlsCert: 'c', tlsKey: 'k' };

  test.each([
    [{}, {}, 'off'],
    [{ host: '[::1]' }, {}, 'off'],
    [{ host: '0.0.0.0' }, {}, 'remote'],
    [{ host: 'gate.example' }, { GATEHOUSE_TLS: '' }, 'remote'],
    [{ host: '0.0.0.0' }, { GATEHOUSE_PUBLIC_URL: 'https://gate.example' }, 'remote'],
    [{ host: '0.0.0.0' }, { GATEHOUSE_TLS: ' Off ' }, 'off'],
    [{ host: '0.0.0.0', tls: 'on' }, { GATEHOUSE_TLS: 'off' }, 'on'],
    [files, {}, 'on'],
  ])('%j with %j: TLS is %s', (options, env, mode) => {
    expect(new Settings(options, env).tls).toBe(mode);
  });

  test.each([
    [{ tls: 'maybe' }, /must be on or off/],
    [{ tlsCert: 'c' }, /go together/],
    [{ ...files, tls: 'off' }, /is off, but a certificate is given/],
  ])('refuses %j', (options, message) => {
    expect(() => new Settings(options, {})).toThrow(message);
  });

  test("keeps agents' tools away from the admin's key", () => {
    expect(new Settings({ tlsCert: '/c', tlsKey: '/k' }, {}).protectedPaths).toContain('/k');
  });
});

describe("the admin's certificate", () => {
  const locked = (key) =>
    createPrivateKey(key).export({
      type: 'pkcs8',
      format: 'pem',
      cipher: 'aes-256-cbc',
      passphrase: 'secret',
    });

  test.each([
    [/expired at/, () => makeCertificate({ from: -9, to: -1 })],
    [/is not valid until/, () => makeCertificate({ from: 1 })],
    [/does not belong to the key/, async (good) => ({ ...good, key: (await makeCertificate()).key })],
    [/holds no PEM certificate/, (good) => ({ cert: good.key, key: good.cert })],
    [/holds no PEM private key/, (good) => ({ ...good, key: '' })],
    [/has a passphrase/, (good) => ({ ...good, key: locked(good.key) })],
  ])('is refused with %s', async (message, spoil) => {
    const files = write(await spoil(await makeCertificate()));
    expect(() => readKeyPair(files)).toThrow(message);
  });

  test.each([
    ['self-signed', undefined, true],
    ['self-signed', 'off', false],
    ['from a CA', undefined, false],
    ['from a CA', 'on', true],
  ])('%s, with GATEHOUSE_TLS_PIN %s, is pinned: %s', async (kind, GATEHOUSE_TLS_PIN, isPinned) => {
    const issuer = kind === 'from a CA' ? await makeCertificate({ isCa: true }) : undefined;
    const { cert, key } = write(await makeCertificate({ issuer }));
    const settings = new Settings({ tlsCert: cert, tlsKey: key }, { GATEHOUSE_TLS_PIN });
    const certificate = (await ServerCertificate.open(settings, new Log('error')))!;
    certificate[Symbol.dispose]();
    expect(certificate.isPinned).toBe(isPinned);
  });
});

describe("the server's own certificate", () => {
  test('keeps its key and its earlier names through new addresses', async () => {
    const first = await ownKeyPair(folder, 'gate.example');
    expect((await ownKeyPair(folder, 'localhost')).pem).toEqual(first.pem);
    await ownKeyPair(folder, '2001:db8::7');
    const { leaf } = await ownKeyPair(folder, '192.0.2.7');
    expect(['gate.example', '2001:db8::7', '192.0.2.7', '::1'].filter((host) => !covers(leaf, host))).toEqual(
      [],
    );
    expect(fingerprintOf(leaf)).toBe(fingerprintOf(first.leaf));
  });

  test('is renewed while the server runs, with the same key', async () => {
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
    const settings = new Settings({ tls: 'on', dataDir: folder }, {});
    const certificate = (await ServerCertificate.open(settings, new Log('error')))!;
    const { fingerprint, leaf } = certificate;
    const renewed = new Promise<void>((resolve) => certificate.onRenewal(resolve));
    jest.setSystemTime(leaf.validToDate.getTime() - 86_400_000);
    jest.advanceTimersToNextTimer();
    await renewed;
    certificate[Symbol.dispose]();
    expect(certificate.leaf.validToDate.getTime()).toBeGreaterThan(leaf.validToDate.getTime());
    expect(certificate.fingerprint).toBe(fingerprint);
  });

  test('is made again when damaged, whereas a damaged key is reported and kept', async () => {
    const { leaf } = await ownKeyPair(folder, 'localhost');
    writeFileSync(join(folder, 'tls/cert.pem'), '');
    expect(fingerprintOf((await ownKeyPair(folder, 'localhost')).leaf)).toBe(fingerprintOf(leaf));
    writeFileSync(join(folder, 'tls/key.pem'), 'damaged');
    await expect(ownKeyPair(folder, 'localhost')).rejects.toThrow(/holds no PEM private key/);
    expect(readFileSync(join(folder, 'tls/key.pem'), 'utf8')).toBe('damaged');
  });
});
