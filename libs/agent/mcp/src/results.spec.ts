import { readTool } from './definitions.js';
import { forEveryRevision } from './results.js';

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
