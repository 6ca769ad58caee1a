import { ConfigError, expandVariables } from '#agent/config';
import fc from 'fast-check';
import { completeManifest, parseManifest } from './manifest.js';
import { resolveSettings } from './settings.js';

const CLEAN = `# The wiki.
name: wiki
version: 1.10
main: src/index.ts
settings:
  url: { type: url, required: true, description: Where it is }
  size: { type: number, default: 20 }
  drafts: { type: boolean }
  mode: { choices: [fast, full] }
credentials:
  token: An API token
dimensions:
  spaces: { description: Spaces, example: eng-* }
`;
const parse = (yaml) => parseManifest('plugin.yaml', Buffer.from(yaml));

it('reads a manifest', () => {
  expect(parse(CLEAN)).toMatchObject({
    name: 'wiki',
    version: '1.10',
    credentials: { token: { description: 'An API token', required: true } },
    dimensions: { spaces: { description: 'Spaces', example: 'eng-*' } },
  });
});

it.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['stray spaces', CLEAN.replaceAll('\n', '  \n').replace('wiki\x20', '" wiki "')],
  [
    'other letter case',
    CLEAN.replace('name: wiki', 'name: Wiki').replace('url, required: true', 'URL, required: Yes'),
  ],
  ['a Windows path', CLEAN.replace('src/', '.\\src\\')],
  ['empty entries', `${CLEAN.replace('[fast,', '[fast, "",')}tools:\ndescription:\nformat:\n`],
])('reads the same with %s', (_, yaml) => expect(parse(yaml)).toEqual(parse(CLEAN)));

it.each([
  [`${CLEAN}format: 2\nhooks: []`, 'line 14: this agent reads plugins of format 1 only. Upgrade the agent.'],
  [
    CLEAN.replace('name:', 'Name:'),
    'line 2: "Name" is not a field of a manifest. The fields are: format, name',
  ],
  [CLEAN.replace('name: wiki', 'name: ../wiki'), 'line 2: name must be up to 40 letters'],
  [CLEAN.replace('version: 1.10', ''), 'version is missing'],
  [CLEAN.replace('src/', 'src/../../'), "line 4: main must lie in the plugin's folder"],
  [CLEAN.replace('default: 20', 'default: many'), 'line 7: settings.size.default must be a number'],
  [CLEAN.replace('spaces:', 'prefix:'), 'line 13: dimensions.prefix is a field of every binding'],
  [CLEAN.replace('spaces:', 'tools:'), 'dimensions.tools is a field of every binding'],
  [CLEAN.replace('token:', 'API Token:'), 'line 11: credentials.API Token must be up to 32 small letters'],
  [CLEAN.replace('  token: An API token', '  - token'), 'credentials must hold "name: description" lines'],
  ['- a', 'the file must hold "name: value" lines'],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'is not UTF-8 text'],
])('names the cause of mistake %#', (yaml, message) => expect(() => parse(yaml)).toThrow(message));

it('reads any edit of a manifest, or names the file', () => {
  fc.assert(
    fc.property(fc.nat(CLEAN.length), fc.nat(30), fc.string({ maxLength: 6 }), (at, cut, typed) => {
      try {
        expect(parse(CLEAN.slice(0, at) + typed + CLEAN.slice(at + cut)).name).toMatch(/^[\w-]+$/);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigError);
        expect(error.message).toMatch(/^plugin\.yaml/);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('fills in the tools, and keeps the rest', () => {
  expect(parse(completeManifest(Buffer.from(CLEAN), ['a']))).toEqual({ ...parse(CLEAN), tools: ['a'] });
});

describe("the owner's settings", () => {
  const resolve = (given) =>
    resolveSettings(parse(CLEAN).settings, given, (text) =>
      expandVariables(text, undefined, { HOST: 'wiki' }),
    );

  it('get their types, defaults and variables', () => {
    expect(resolve({ url: 'https://${HOST}/', drafts: 'No', mode: '' })).toEqual({
      url: 'https://wiki/',
      size: 20,
      drafts: false,
    });
  });

  it.each([
    [{}, 'the plugin needs the setting url. Where it is'],
    [{ url: 'wiki' }, 'setting url must be an http or https address.'],
    [{ url: '${URL}' }, 'setting url: the variable URL is not set'],
    [{ URL: 'http://a' }, 'the plugin has no setting "URL". It has: url, size, drafts, mode.'],
    [{ url: 'http://a', size: '1,5' }, 'setting size must be a number'],
    [{ url: 'http://a', size: '7960607143101464576' }, 'too large to keep its digits'],
    [{ url: 'http://a', mode: 'slow' }, 'setting mode must be one of: fast, full.'],
  ])('are refused as %j', (given, message) => expect(() => resolve(given)).toThrow(message));
});
