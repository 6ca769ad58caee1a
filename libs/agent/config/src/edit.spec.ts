import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig, saveConfig } from './index.js';

const OLD = `ak_${'a'.repeat(48)}`;
const NEW = `ak_${'b'.repeat(48)}`;
const url = 'https://gate.example';

let folder: string, file: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'config-'));
  file = join(folder, 'agent.yaml');
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const read = (path: string) => fs.readFileSync(path, 'utf8');
const modeOf = (path: string) => fs.statSync(path).mode & 0o777;

test('creates a private file in a private folder', () => {
  file = join(folder, 'new/agent.yaml');
  expect(saveConfig(file, { url: `${url}/`, key: ` ${NEW}\r` })).toEqual({
    outcome: 'created',
    plainHttp: false,
    unpinned: false,
  });
  expect(loadConfig(file)).toMatchObject({ platformUrl: url, agentKey: NEW });
  expect([modeOf(file), modeOf(join(folder, 'new'))]).toEqual([0o600, 0o700]);
});

test.each([
  `# mine\nplatform_url:   ${url}\n\n\nagent_key:  ${OLD}   # the key\npolicy:\n      paths: [ ~/a ,/b ]`,
  `platform_url: ${url}\r\n# Windows\r\nagent_key: ${OLD}\r\n`,
  `platform_url: ${url}/\nagent_key: ${OLD}\n`,
])('changes only the key in %j, and keeps a private backup', (before) => {
  fs.writeFileSync(file, before, { mode: 0o644 });
  expect(saveConfig(file, { url, key: NEW }).outcome).toBe('changed');
  expect(read(file)).toBe(before.replace(OLD, NEW));
  expect(read(`${file}.bak`)).toBe(before);
  expect([modeOf(file), modeOf(`${file}.bak`)]).toEqual([0o600, 0o600]);
});

test.each([
  '',
  '# only a comment',
  'agent_key: # to come\nplatform_url:',
  `agent_key: >\n  ${OLD}\n`,
  `{ "platform_url": "${url}", "agent_key": "${OLD}" }`,
  '{ builtins: { file_ops: false } }',
  `  platform_url: ${url}\n`,
  `---\nplatform_url: ${url}\n...\n`,
])('fills in %j', (before) => {
  fs.writeFileSync(file, before);
  saveConfig(file, { url, key: NEW });
  expect(loadConfig(file)).toMatchObject({ platformUrl: url, agentKey: NEW });
});

test('with nothing new, the earlier backup stays', () => {
  saveConfig(file, { url, key: OLD });
  saveConfig(file, { key: NEW });
  expect(saveConfig(file, { url }).outcome).toBe('unchanged');
  expect(read(`${file}.bak`)).toContain(OLD);
});

test('plain http to another machine takes consent, once, and is reported each time', () => {
  expect(saveConfig(file, { url: 'http://127.0.0.1:8420', key: NEW, allowPlainHttp: true }).plainHttp).toBe(
    false,
  );
  expect(() => saveConfig(file, { url: 'http://gate.example' })).toThrow(/add --allow-plain-http/);
  expect(read(file)).not.toContain('allow_plain_http');
  expect(saveConfig(file, { url: 'http://gate.example', allowPlainHttp: true }).plainHttp).toBe(true);
  expect(read(file)).toContain('allow_plain_http: true');
  expect(saveConfig(file, { url: 'http://gate.example', key: OLD }).plainHttp).toBe(true);
});

test.each(["Zoë's laptop", 'a: b # c', '*[x]', '--- x', '"$(id)"', '12', '東京'])(
  'keeps the name %j as it is',
  (name) => {
    saveConfig(file, { url, key: NEW, name: 'first' });
    saveConfig(file, { name });
    expect(loadConfig(file).name).toBe(name);
  },
);

describe('a fingerprint', () => {
  const HASH = `/${'Ab+'.repeat(14)}=`;
  const PIN = `sha256//${HASH}`;
  beforeEach(() => void saveConfig(file, { url, key: OLD, fingerprint: PIN }));

  test.each([HASH, ` SHA256//${HASH} `, `sha256/${HASH}`])('may be typed as %j', (typed) => {
    fs.writeFileSync(file, read(file).replace(PIN, typed));
    expect(loadConfig(file).fingerprint).toBe(PIN);
  });

  test.each([
    ['a new key', { url, key: NEW }, PIN],
    ['a new address', { url: 'https://moved.example', key: OLD }, PIN],
    ['another server', { url: 'https://other.example', key: NEW }, undefined],
    ['a request to drop it', { fingerprint: null }, undefined],
  ])('after %s', (_, change, expected) => {
    expect(saveConfig(file, change).unpinned).toBe(expected === undefined);
    expect(loadConfig(file).fingerprint).toBe(expected);
  });

  test.each([
    [{ fingerprint: 'AB:CD' }, /The fingerprint must be sha256/],
    [{ fingerprint: '' }, /The fingerprint must be sha256/],
    [{ url: 'http://127.0.0.1' }, /only if platform_url starts with https/],
  ])('refuses %j', (change, message) => {
    expect(() => saveConfig(file, change)).toThrow(message);
    expect(loadConfig(file).fingerprint).toBe(PIN);
  });
});

test('a linked file stays a link', () => {
  saveConfig(join(folder, 'real.yaml'), { url, key: OLD });
  fs.symlinkSync('real.yaml', file);
  saveConfig(file, { key: NEW });
  expect(read(join(folder, 'real.yaml'))).toContain(NEW);
});

test.each([
  [`platform_url: ${url}\nagent_key: ${OLD}\n`, 'ak_short', /The key must be/],
  [`platform_url: ${url}\nagent_key: ${OLD}\npolcy: {}\n`, NEW, /line 3: .*"policy"/],
])('writes nothing that would not load', (before, key, message) => {
  fs.writeFileSync(file, before);
  expect(() => saveConfig(file, { key })).toThrow(message);
  expect(fs.readdirSync(folder)).toEqual(['agent.yaml']);
  expect(read(file)).toBe(before);
});
