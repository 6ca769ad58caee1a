import fc from 'fast-check';
import { Blanker } from './blanker.js';
import { readTool } from './definitions.js';
import { elementsOf, membersOf, objectOf } from './json-text.js';
import { forEveryRevision } from './results.js';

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

describe('blanking', () => {
  it('leaves JSON valid and without the secret, whatever the secret', () => {
    const secret = fc.string({ unit: fc.constantFrom(...'"\\{},:/1né'), minLength: 8 });
    fc.assert(
      fc.property(secret, value, (text, other) => {
        const json = JSON.stringify({ other, said: `<${text}>`, nested: JSON.stringify(`<${text}>`) });
        const blanked = JSON.parse(new Blanker([text]).json(json));
        expect(blanked.said).toBe('<[redacted]>');
        expect(blanked.nested).not.toContain(JSON.stringify(text).slice(1, -1));
      }),
      seeded,
    );
  });

  it.each([
    ['p&ss/wörd-1', '["p\\u0026ss\\/w\\u00f6rd-1",1.0]', '["[redacted]",1.0]'],
    ['12345678', '{"pin":12345678,"id":9123456789}', '{"pin":"[redacted]","id":9123456789}'],
    ['password', '{"password":"password"}', '{"password":"[redacted]"}'],
    ['nabcdefgh', '["\\nabcdefgh"]', '["\\nabcdefgh"]'],
  ])('handles the secret %s', (secret, json, blanked) => {
    expect(new Blanker([secret]).json(json)).toBe(blanked);
  });
});

describe('results', () => {
  it.each([
    ['{ "content": [], "x": 1.0 }', '{ "content": [], "x": 1.0 }'],
    ['{"resultType":"complete","content":[],"x":1.0}', '{"content":[],"x":1.0}'],
    ['{"content":[],"structuredContent":[1.0]}', '{"content":[],"structuredContent":{"result":[1.0]}}'],
    ['{"content":[],"structuredContent":null,"isError":null,"_meta":null}', '{"content":[]}'],
    [
      '{"structuredContent":{"a":1}}',
      '{"structuredContent":{"a":1},"content":[{"type":"text","text":"{\\"a\\":1}"}]}',
    ],
    ['{"content":"words"}', '{"content":[{"type":"text","text":"words"}]}'],
    ['{}', '{"content":[]}'],
  ])('makes %s valid in every revision', (result, expected) => {
    expect(forEveryRevision(result, false)).toBe(expected);
  });

  it.each(['null', '{"resultType":"input_required","requestState":"x"}'])(
    'makes %s a tool error',
    (result) => {
      expect(JSON.parse(forEveryRevision(result, false)).isError).toBe(true);
    },
  );

  it('wraps every result of a tool whose output schema had to be wrapped', () => {
    const tool: any = readTool(
      '{"name":"t","outputSchema":{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"const":1.0}}}}',
    );
    expect(tool.definition).toContain(
      '{"result":{"anyOf":[{"$ref":"#/properties/result/$defs/a"}],"$defs":{"a":{"const":1.0}}}}',
    );
    expect(forEveryRevision('{"content":[],"structuredContent":{}}', tool.isWrapped)).toContain(
      '{"result":{}}',
    );
  });
});
