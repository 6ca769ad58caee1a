import fc from 'fast-check';
import { Blanker } from './secrets.js';

const seeded = { seed: 4, numRuns: 300 };

describe('blanking', () => {
  it('leaves JSON valid and without the secret, whatever the secret', () => {
    const secret = fc.string({ unit: fc.constantFrom(...'"\\{},:/1né'), minLength: 8 });
    fc.assert(
      fc.property(secret, fc.jsonValue(), (text, other) => {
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
    ['p&ss/word', '["Basic cCZzcy93b3Jk"]', '["Basic [redacted]"]'],
    ['12345678', '{"pin":12345678,"id":9123456789}', '{"pin":"[redacted]","id":9123456789}'],
    ['password', '{"password":"password"}', '{"password":"[redacted]"}'],
    ['nabcdefgh', '["\\nabcdefgh"]', '["\\nabcdefgh"]'],
  ])('handles the secret %s', (secret, json, blanked) => {
    expect(new Blanker([secret]).json(json)).toBe(blanked);
  });
});
