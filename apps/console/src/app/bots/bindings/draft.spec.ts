import { helpFor } from './dimensions.js';
import { dimensionsOf, draftOf, requestOf, UNRESTRICTED, withoutTool, withTool } from './draft.js';

const only = (...lines) => ({ isLimited: true, lines });
const allowed = (name, pattern) => ({ name, allowed: true, rule: `tools: ${pattern}` });
const resource: any = { dimensions: ['tools', 'paths', 'tables'] };
const binding: any = { resource, prefix: 'p', allowedTools: ['a'], toolNames: ['p_a'], warnings: [] };

test('a new binding allows no tool', () => {
  expect(requestOf(draftOf(undefined))).toEqual({ tools: [] });
});

test('a saved binding goes back as it came, with a limit that its resource no longer enforces', () => {
  const limits = { paths: [], tables: ['a\nb'], commands: ['git *'] };
  const draft = draftOf({ ...binding, limits });
  expect(requestOf(draft)).toEqual({ prefix: 'p', ...limits });
  expect(dimensionsOf(draft, resource)).toEqual(['tools', 'paths', 'tables', 'commands']);
});

test('blank lines, stray spaces and repeats are not patterns', () => {
  const limits = new Map([
    ['paths', only('\uFEFF/a/* \r', '', '/a/*', ' /b')],
    ['commands', { isLimited: false, lines: ['ls'] }],
  ]);
  expect(requestOf({ limits })).toEqual({ paths: ['/a/*', '/b'] });
});

test('unticking the last tool leaves an empty limit', () => {
  expect(withoutTool(withTool(only(''), 'a'), 'a', [])).toEqual(only());
  expect(withoutTool(only('a*'), 'a', [allowed('a', 'a*')])).toEqual(only());
  expect(withoutTool(UNRESTRICTED, 'a', [allowed('a', '')])).toEqual(only());
});

test('unticking a tool spells out only the glob that admitted it', () => {
  const verdicts = [allowed('ra', 'r*'), allowed('rb', 'r*'), allowed('wa', 'w*')];
  expect(withoutTool(only('r*', 'w*', 'ra'), 'ra', verdicts)).toEqual(only('rb', 'w*'));
});

test('a name that would match other tools is never written as a pattern', () => {
  const verdicts = ['*', ' shell', 'shell', 'read'].map((name) => allowed(name, ''));
  expect(withoutTool(UNRESTRICTED, 'shell', verdicts)).toEqual(only('read'));
});

test.each([
  ['kube_namespaces', 'Kube namespaces'],
  ['constructor', 'Constructor'],
])('the unknown dimension %s gets words of its own', (dimension, label) => {
  expect(helpFor(dimension)).toMatchObject({ label, unrestricted: 'any value' });
});

test("a source's hint words its dimension", () => {
  const hints = [{ dimension: 'repos', description: 'Repositories, as owner/name', example: 'acme/*' }];
  expect(helpFor('repos', hints)).toMatchObject({
    meaning: 'Repositories, as owner/name',
    examples: ['acme/*'],
  });
});
