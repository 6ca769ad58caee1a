import fc from 'fast-check';
import { Blanker } from './blanker.js';

test.each([
  ['plain', 'pä"ss/word'],
  ['JSON', 'pä\\"ss/word'],
  ["Python's JSON", 'p\\u00e4\\"ss/word'],
  ['a URL', 'p%C3%A4%22ss%2Fword'],
  ['base64', 'cMOkInNzL3dvcmQ'],
])('finds a value in %s', (_name, form) => {
  expect(new Blanker(['pä"ss/word']).text(`<${form}>`)).toBe('<[redacted]>');
});

test('blanks keys and numbers, and leaves a clean value as the same object', () => {
  const blanker = new Blanker(['12345678']);
  expect(blanker.value({ '12345678': [12345678, null, 5] })).toEqual({
    '[redacted]': ['[redacted]', null, 5],
  });
  const clean = { a: [{ b: 'c' }] };
  expect(blanker.value(clean)).toBe(clean);
});

test('never looks inside its own mark', () => {
  expect(new Blanker(['secret', 'redact']).text('a secret')).toBe('a [redacted]');
});

test('leaves no secret in any JSON', () => {
  fc.assert(
    fc.property(
      fc.string({ minLength: 8, unit: 'grapheme' }),
      fc.string(),
      fc.jsonValue(),
      (secret, around, more) => {
        const blanked = new Blanker([secret]).value({ more, deep: [{ text: around + secret + around }] });
        expect(blanked.deep[0].text).not.toContain(secret);
      },
    ),
    { seed: 4 },
  );
});
