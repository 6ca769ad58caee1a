import fc from 'fast-check';
import { checkLimits, compilePolicy, decideValue, normaliseImage, readEndpoint } from './index.js';

const linux = { platform: 'linux', home: '/home/user', cwd: '/' };
const verdict = (hosts, value) => decideValue(compilePolicy({ hosts }, linux), 'hosts', value);
const problems = (pattern) => checkLimits({ hosts: [pattern] }, ['hosts']).problems;

describe.each([
  {
    pattern: 'Example.com.',
    allow: ['example.com', 'HTTPS://EXAMPLE.COM./a@b?c#d', 'http://example.com:8080', 'wss://example.com'],
    deny: [
      ...['www.example.com', 'example.com.other.test', 'example.com..', 'xexample.com', 'exаmple.com', ''],
      ...['http://example.com@other.test', 'http://other.test@example.com', 'http://other.test/example.com'],
      ...['http://example.com\\@other.test', 'http://example.com\\.other.test', 'http://exam\tple.com'],
      ...['http://other.test#example.com', 'file://example.com/a', 'ftp://example.com', 'example.com/a'],
      ...['http:///example.com', 'view-source:http://example.com', 'http://ex%61mple.com', 'example.com:*'],
    ],
  },
  {
    pattern: '*.example.com',
    allow: ['a.example.com', 'https://a.b.example.com.:1/', '_a.EXAMPLE.com', 'ü.example.com'],
    deny: [
      'example.com',
      '.example.com',
      'a-example.com',
      'a.example.com.test',
      'a.example.comx',
      '*.example.com',
    ],
  },
  {
    pattern: 'api-*.example.com',
    allow: ['api-eu.example.com'],
    deny: ['api-a.b.example.com', 'x.api-a.example.com', 'api.example.com'],
  },
  {
    pattern: 'example.com:443',
    allow: ['https://example.com', 'http://example.com:443', 'example.com:443', 'wss://example.com'],
    deny: ['http://example.com', 'https://example.com:4430', 'example.com', 'example.com:65979'],
  },
  {
    pattern: 'bücher.example',
    allow: ['xn--bcher-kva.example', 'http://BÜCHER。example'],
    deny: ['bucher.example'],
  },
  { pattern: '*.xn--bcher-kva.example', allow: ['a.bücher.example'], deny: ['bücher.example'] },
  {
    pattern: '127.0.0.1',
    allow: [
      'http://127.1',
      'http://2130706433',
      '0x7f.0.0.1',
      '0177.0.0.1',
      '[::ffff:127.0.0.1]',
      '127.0.0.1.',
    ],
    deny: ['localhost', '127.0.0.10', '[::1]', '127.0.0.1.example.com', '0.0.0.0'],
  },
  { pattern: '[0:0::1]:*', allow: ['http://[::1]:3000', '[::0001]'], deny: ['[::2]', '::1', '127.0.0.1'] },
  {
    pattern: '10.0.*.*',
    allow: ['10.0.3.4', 'http://0xa000001'],
    deny: ['10.1.0.0', '10.0.example.com', '010.0.0.1'],
  },
  {
    pattern: '*',
    allow: ['a', 'http://[::1]'],
    deny: ['file:///etc/hosts', 'javascript:1+a', 'about:blank'],
  },
  { pattern: '*:443', allow: ['https://a.test'], deny: ['http://a.test'] },
])('$pattern', ({ pattern, allow, deny }) => {
  it('can be saved', () => expect(problems(pattern)).toEqual([]));
  it.each(allow)('allows %j', (value) => expect(verdict([pattern], value).allowed).toBe(true));
  it.each(deny)('refuses %j', (value) =>
    expect(verdict([pattern], value)).toMatchObject({ allowed: false, dimension: 'hosts' }),
  );
});

it.each([
  ['https://example.com', 'leave out the scheme'],
  ['example.com/docs/*', 'leave out the scheme'],
  ['10.0.0.0/8', '10.0.*.*'],
  ['10.*', 'four parts'],
  ['10.0.0.1*', 'four parts'],
  ['010.0.0.1', 'four decimal numbers'],
  ['8080', 'four decimal numbers'],
  ['::1', 'brackets'],
  ['*example.com', 'strangers'],
  ['example.*', 'strangers'],
  ['**.example.com', 'only in paths'],
  ['ü*.example.com', 'ASCII'],
  ['{a,b}.example.com', 'brace list'],
  ['!example.com', 'does not exclude'],
  ['example.com:0', 'port'],
  ['example.com:80*', 'not a host'],
  ['.example.com', 'not a host'],
  ['me@example.com', 'not a host'],
  ['a.test, b.test', 'not a host'],
  ['a.test,b.test', 'not a host'],
])('refuses to save %j', (pattern, cause) => {
  expect(problems(pattern)).toMatchObject([{ message: expect.stringContaining(cause) }]);
});

describe('properties', () => {
  const check = (property) => fc.assert(property, { seed: 7, numRuns: 500 });
  const label = fc.stringMatching(/^[a-w][a-z0-9]{0,6}$/);
  const domain = fc.array(label, { minLength: 2, maxLength: 4 }).map((labels) => labels.join('.'));

  it('covers subdomains, and no name that only looks like one', () =>
    check(
      fc.property(domain, label, (name, other) => {
        const allows = (value) => verdict([`*.${name}`], value).allowed;
        expect(allows(`https://${other}.${name}./`.toUpperCase())).toBe(true);
        const misses = [name, other + name, `a.${name}.x`, `http://a.${name}@x`, `http://x/a.${name}`];
        expect(misses.filter(allows)).toEqual([]);
      }),
    ));

  it('reads every spelling of an address alike', () =>
    check(
      fc.property(fc.ipV4(), (address) => {
        const number = address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
        for (const spelling of [
          number,
          `0x${number.toString(16)}`,
          `0${number.toString(8)}`,
          `[::ffff:${address}]`,
        ])
          expect(readEndpoint(`http://${spelling}/`)).toEqual({ host: address, port: 80 });
      }),
    ));

  it('allows a URL only if a browser would go to that host', () => {
    const piece = fc.constantFrom('a.test', 'b.test', ...'@:/\\#?.% \t1', '%2e', '//');
    let allowed = 0;
    check(
      fc.property(fc.array(piece, { maxLength: 3 }), fc.array(piece, { maxLength: 4 }), (before, after) => {
        const url = `http://${before.join('')}a.test${after.join('')}`;
        const result = verdict(['a.test'], url);
        expect(result).not.toMatchObject({ dimension: 'policy' });
        if (!result.allowed) return;
        allowed++;
        expect(new URL(url).hostname).toMatch(/^a\.test\.?$/);
      }),
    );
    expect(allowed).toBeGreaterThan(20);
  });
});

describe('normaliseImage', () => {
  const digest = `sha256:${'a'.repeat(64)}`;

  it.each([
    ['node', 'docker.io/library/node:latest'],
    ['index.docker.io/acme/app:1', 'docker.io/acme/app:1'],
    ['localhost/app', 'localhost/app:latest'],
    [`GHCR.io/a/b:1@${digest}`, `ghcr.io/a/b@${digest}`],
  ])('writes %s in full', (written, full) => expect(normaliseImage(written)).toBe(full));

  it.each(['--privileged', 'node:20 -v', 'Acme/app', 'dir:/tmp/x'])('refuses %s', (written) =>
    expect(() => normaliseImage(written)).toThrow(),
  );
});
