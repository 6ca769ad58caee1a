import fc from 'fast-check';
import { elementsOf, membersOf, objectOf } from './index.js';

const seeded = { seed: 4, numRuns: 300 };
const awkwardText = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a\n报') });
const value = fc.oneof(fc.jsonValue(), awkwardText, fc.dictionary(awkwardText, fc.array(awkwardText)));

describe('JSON as text', () => {
  it('splits objects and arrays where the parser does, however they are spaced', () => {
    fc.assert(
      fc.property(fc.dictionary(awkwardText, value), fc.nat(2), (object, spaces) => {
        const json = JSON.stringify(object, null, spaces);
        expect(JSON.parse(objectOf(membersOf(json)!))).toEqual(JSON.parse(json));
        const list = JSON.stringify(Object.values(object), null, spaces);
        expect(elementsOf(list)!.map((each) => JSON.parse(each))).toEqual(JSON.parse(list));
      }),
      seeded,
    );
  });

  it.each(['', 'banner', '{"cut":"off', '{"a":[1}', '[1]'])('finds no object in %j', (text) => {
    expect(membersOf(text)).toBeUndefined();
  });
});
