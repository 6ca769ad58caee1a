import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import fc from 'fast-check';
import { ConfigError, loadConfig, parseConfig } from './index.js';

const DIGITS = '0123456789abcdef'.repeat(3);
const KEY = `ak_${DIGITS}`;
const BASE = `platform_url: https://gate.example/sub\nagent_key: ${KEY}\n`;
const FULL = `${BASE}builtins:\n  shell_exec: false\npolicy:\n  paths:\n    - ~/code/*\npass_env: [NPM_TOKEN]\n`;

const parse = (text: string) => parseConfig('agent.yaml', text);
const folder = mkdtempSync(join(tmpdir(), 'config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(content: string | Buffer) {
  writeFileSync(join(folder, 'agent.yaml'), content);
  return loadConfig(join(folder, 'agent.yaml'));
}

test('the defaults', () => {
  expect(parse(BASE)).toEqual({
    platformUrl: 'https://gate.example/sub',
    agentKey: KEY,
    builtins: { system_info: true, file_ops: true, shell_exec: true, sandbox: true, browser: true },
    sections: expect.objectContaining({ tools: { name: 'tools', value: undefined } }),
    policy: {},
    waiveConfinement: false,
    passEnv: [],
    ca: undefined,
    warnings: [],
  });
});

test('every setting, with the CA file found beside the config', () => {
  writeFileSync(join(folder, 'ca.pem'), rootCertificates[0]);
  expect(load(`${FULL}waive_confinement: true\nca_file: ca.pem`)).toMatchObject({
    builtins: { system_info: true, file_ops: true, shell_exec: false },
    policy: { paths: ['~/code/*'] },
    waiveConfinement: true,
    passEnv: ['NPM_TOKEN'],
    ca: rootCertificates[0],
  });
});

test.each([
  ['a BOM', `\uFEFF${FULL}`],
  ['CRLF', FULL.replaceAll('\n', '\r\n')],
  ['CR alone', FULL.replaceAll('\n', '\r')],
  ['a tab after each colon', FULL.replaceAll(': ', ':\t')],
  ['spaces at line ends', FULL.replaceAll('\n', ' \t\n')],
  ['slashes after the URL', FULL.replace('/sub', '/sub//')],
  ['capitals in the URL', FULL.replace('https://gate', 'HTTPS://Gate')],
  ['spaces around the key', FULL.replace(KEY, `" ${KEY} "`)],
  ['other words for false', FULL.replace('false', 'Off')],
  ['empty entries', FULL.replace('    - ', '    -\n    - ""\n    - ').replace('[NPM', '["", NPM')],
  ['empty settings', `${FULL}ca_file:\nmesh:\nplugins: []\nmcp_servers: {}\n`],
  ['switches of later versions', FULL.replace('builtins:', 'builtins:\n  sandbox: true\n  browser: true')],
])('%s gives the clean result', (_name, text) => {
  expect(load(text)).toEqual(parse(FULL));
});

test('a section with every line commented out is absent', () => {
  expect(parse(`${BASE}policy:\n#  paths: [/a]\nbuiltins:\npass_env:`)).toEqual(parse(BASE));
});

test('patterns stay text, and an empty list stays empty', () => {
  expect(parse(`${BASE}policy: { paths: [~], commands: [true, 007], tools: [] }`).policy).toEqual({
    paths: ['~'],
    commands: ['true', '007'],
    tools: [],
  });
});

test('a section of a later version gets a warning', () => {
  const { warnings } = parse(
    `${BASE}mcp_servers: [{ name: a }]\ntools: [./t]\nplugins: [a]\nmesh: { roots: [~] }`,
  );
  expect(warnings).toEqual(['agent.yaml, line 6: this version does not serve "mesh", so it is ignored.']);
});

test.each([
  [BASE.replace('platform_url', 'platfrom_url'), /^agent.yaml, line 1: .*Did you mean "platform_url"\?$/],
  [BASE.replace('agent_key', 'Agent-Key'), /line 2: .*Did you mean "agent_key"/],
  [BASE.replace('platform_url', 'url'), /Did you mean "platform_url"/],
  [`${BASE}builtins:\n  file_ops: true\n  shel_exec: false`, /line 5: .*Did you mean "shell_exec"/],
  [`${BASE}policy:\npaths: [/a]`, /line 4: .*belongs under "policy"/],
  [`${BASE}policy:\n  pass_env: [A]`, /line 4: .*belongs at the top level/],
  [`${BASE}policy:\n  __proto__: [A]`, /line 4: "__proto__" is not a setting/],
  [`${BASE}colour: red`, /The settings here are platform_url, /],
  [`${BASE}builtins:\n\tfile_ops: true`, /line 4: .*tabs/],
  [`${BASE}builtins:\n  shell_exec:`, /line 4: builtins.shell_exec must be true or false/],
  [`${BASE}builtins: [file_ops]`, /line 3: builtins must hold "name: value"/],
  [`${BASE}policy:\n  paths:`, /line 4: policy.paths must be a list. Write \[\]/],
  [
    `${BASE}policy:\n  paths:\n    - /a\n    -\n    - relative/*`,
    /line 7: policy.paths: "relative\/\*" cannot be/,
  ],
  [`${BASE}policy:\n  tools: [*]`, /line 4: .*in quotes/],
  [`${BASE}policy:\n  tools: [*_file]`, /in quotes/],
  [`${BASE}policy:\n  tools:\n    - !run_shell`, /line 5: .*in quotes/],
  [`${BASE}pass_env: [TOKEN=secret]`, /line 3: pass_env must be the name of a variable/],
  [`${BASE}agent_key: ${KEY}`, /line 3: .*twice/],
  [`${BASE}ca_file: absent.pem`, /line 3: ca_file: .*absent.pem does not exist/],
  [BASE.replace('key: ', 'key:'), /line 2: a space must follow the colon/],
  [BASE.replace('key: ', 'key:\u00a0'), /line 2: .*no-break space/],
  ['```yaml\n' + BASE + '```', /line 1: remove the ``` lines/],
  [BASE.replace(KEY, KEY.slice(0, -1)), /line 2: agent_key must be ak_ and 48 hex/],
  [BASE.replace('https://', ''), /line 1: platform_url must be the server's address/],
  [BASE.replace('https://', 'https://me:secret@'), /^(?!.*secret).*must have no user/],
  ['', /platform_url is missing.\n.*agent_key is missing/],
  [KEY, /the file must hold "name: value"/],
])('refuses %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a file that is not UTF-8, or a CA file that is no certificate, is named as such', () => {
  expect(() => load(Buffer.from(`\uFEFF${BASE}`, 'utf16le'))).toThrow('Save it as UTF-8');
  expect(() => load(Buffer.from(BASE, 'utf16le'))).toThrow('Save it as UTF-8');
  expect(() => load(`${BASE}ca_file: agent.yaml`)).toThrow('holds no PEM certificate');
});

describe('plain http', () => {
  const at = (host: string) => BASE.replace('https://gate.example', `http://${host}`);

  test.each(['localhost:8420', '127.0.0.1', '127.9.9.9', '[::1]:80'])('is fine for %s', (host) => {
    expect(parse(at(host)).platformUrl).toMatch(/^http:/);
  });

  test.each(['gate.example', '192.0.2.1', '127.0.0.1.example', 'localhost.example'])(
    'needs leave for %s',
    (host) => {
      expect(() => parse(at(host))).toThrow(/line 1: .*allow_plain_http: true/);
      expect(parse(`${at(host)}allow_plain_http: true`).platformUrl).toBe(`http://${host}/sub`);
    },
  );
});

test('however the file is damaged, the error is ours and shows no part of the key', () => {
  const damage = fc.record({
    at: fc.nat(FULL.length),
    cut: fc.nat(12),
    insert: fc.string({ unit: fc.constantFrom(...':-[]{}"\'*&!|>#?%\\\n\t x'), maxLength: 3 }),
  });
  fc.assert(
    fc.property(fc.array(damage, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce(
        (all, { at, cut, insert }) => all.slice(0, at) + insert + all.slice(at + cut),
        FULL,
      );
      try {
        parse(text);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigError);
        expect(String(error)).not.toMatch(/[0-9a-f]{12}/);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
