import fc from 'fast-check';
import {
  appendFields,
  isTooDeep,
  MAX_JSON_DEPTH,
  parseExact,
  parseExactIfShallow,
  withPlainNumbers,
} from './json.js';

const seeded = { seed: 7, numRuns: 500 };
const depthOf = (value) =>
  typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('any integer keeps its digits, wherever it stands', () => {
  const places = fc.constantFrom('[#]', '{"a":#}', '[1,#]', '{"a": \n #,"b":"12345678901234567890"}');
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), places, (number, place) => {
      const text = place.replace('#', String(number));
      for (const parse of [parseExact, parseExactIfShallow])
        expect(JSON.stringify(parse(text))).toBe(text.replace(/\s/g, ''));
    }),
    seeded,
  );
});

test.each(['0.12345678901234567890123', '1e999', '-1E-999', '9007199254740993'])(
  '%s keeps its digits too',
  (number) => {
    const value = parseExact(`[${number}]`);
    expect(JSON.stringify(value)).toBe(`[${number}]`);
    expect(withPlainNumbers(value, `[${number}]`)[0]).toBe(Number(number));
  },
);

test('ordinary JSON reads as JSON.parse reads it', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(JSON.stringify(parseExact(text))).toBe(text);
    }),
    seeded,
  );
});

test('depth is counted rightly, whatever strings hold', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '[', '{', ']', '}', 'a') });
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 3 }),
      tricky,
      fc.integer({ min: 94, max: 101 }),
      (value, text, levels) => {
        let wrapped = value;
        for (let level = 0; level < levels; level++) wrapped = [text, wrapped];
        expect(isTooDeep(JSON.stringify(wrapped))).toBe(depthOf(wrapped) > MAX_JSON_DEPTH);
      },
    ),
    seeded,
  );
});

test('an appended field wins over one that is there', () => {
  expect(JSON.parse(appendFields('{"a":{"b":"}"},"id":1} ', '"id":2'))).toEqual({ a: { b: '}' }, id: 2 });
});

test.each([MAX_JSON_DEPTH, MAX_JSON_DEPTH + 1, 100_000])('both ways to judge %d levels agree', (levels) => {
  const text = '['.repeat(levels) + ']'.repeat(levels);
  expect([isTooDeep(text), parseExactIfShallow(text) === undefined]).toEqual(
    Array(2).fill(levels > MAX_JSON_DEPTH),
  );
});
