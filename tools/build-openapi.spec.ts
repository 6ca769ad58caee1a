import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Validator } from '@seriousme/openapi-schema-validator';
import { ROUTES } from '#common/contracts';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const published = read('docs/openapi.json');
const { paths, components } = published;

test('docs/openapi.json is up to date (else run: node tools/build-openapi.ts --write)', () => {
  expect(published).toEqual(
    JSON.parse(execFileSync(process.execPath, ['tools/build-openapi.ts', '--print'], { encoding: 'utf8' })),
  );
});

test('it is valid OpenAPI 3.1, and every reference resolves', async () => {
  const validator = new Validator();
  expect(await validator.validate('docs/openapi.json')).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  expect(() => validator.resolveRefs()).not.toThrow();
});

test('it has every route', () => {
  const operations = Object.values(paths).flatMap(Object.values);
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(ROUTES).sort());
});

test('an operation has its parameters, shapes and access rule', () => {
  expect(paths['/api/agents/{id}'].patch).toMatchObject({
    'x-access': ['admin', 'operator'],
    security: [{ apiToken: [] }, { cookie: [], csrfToken: [] }],
    parameters: [{ name: 'id', in: 'path', required: true }],
    requestBody: {
      content: { 'application/json': { schema: { $ref: '#/components/schemas/EnabledChange' } } },
    },
    responses: {
      200: { content: { 'application/json': { schema: { $ref: '#/components/schemas/Agent' } } } },
    },
  });
  expect(paths['/api/audit'].get.parameters).toContainEqual({
    name: 'location',
    in: 'query',
    description: '`agent:<name>`',
    schema: { type: 'string' },
  });
  expect(paths['/healthz'].get.security).toEqual([]);
});

test('requests refuse unknown fields, and answers may gain some', () => {
  expect(components.schemas.CredentialRequest.additionalProperties).toBe(false);
  expect(components.schemas.BindingRequest.additionalProperties).toEqual({
    type: 'array',
    items: { type: 'string' },
  });
  expect(components.schemas.Binding.additionalProperties).toBeUndefined();
});
