// Writes dist/openapi.json, which the server hands out. With --write, docs/openapi.json too.
// With --print, it writes to stdout alone.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { createGenerator } from 'ts-json-schema-generator';
import type * as Contracts from '#common/contracts';
import manifest from '#package' with { type: 'json' };

interface Schema {
  $ref?: string;
  description?: string;
  properties?: Partial<Record<string, Schema>>;
  required?: string[];
  additionalProperties?: unknown;
}

const root = join(import.meta.dirname, '..');
const contractsEntry = join(root, 'libs/common/contracts/src/index.ts');
const SCHEMAS = '#/components/schemas/';

const { values: options } = parseArgs({
  options: { write: { type: 'boolean' }, print: { type: 'boolean' } },
});
const {
  ROUTES,
  CSRF_HEADER,
  SIGN_IN_COOKIE,
  WORKSPACE_HEADER,
  MAX_PAGE_SIZE,
  STATUS_BY_ERROR_CODE,
  rolesWith,
} = await loadContracts();
const schemas = generateSchemas();

/** From the source, so that the result never depends on how fresh dist is. */
async function loadContracts(): Promise<typeof Contracts> {
  const bundle = await build({ entryPoints: [contractsEntry], bundle: true, format: 'esm', write: false });
  const code = bundle.outputFiles.map((file) => file.text).join('');
  return (await import(`data:text/javascript,${encodeURIComponent(code)}`)) as typeof Contracts;
}

function generateSchemas(): Partial<Record<string, Schema>> {
  // Answers may gain fields, so only request bodies are closed to unknown ones.
  const settings = { skipTypeCheck: true, additionalProperties: true, encodeRefs: false };
  const generator = createGenerator({ path: contractsEntry, ...settings });
  const definitions = {
    ...generator.createSchema('ApiShapes').definitions,
    ...generator.createSchema('ErrorBody').definitions,
  };
  // A component's name cannot hold angle brackets.
  const text = JSON.stringify(definitions)
    .replaceAll('#/definitions/', SCHEMAS)
    .replace(/Page<(\w+)>/g, '$1Page');
  return JSON.parse(text) as Record<string, Schema>;
}

function resolve(schema: Schema | undefined): Schema {
  return (schema?.$ref ? schemas[schema.$ref.slice(SCHEMAS.length)] : schema) ?? {};
}

function json(schema: Schema): object {
  return { 'application/json': { schema } };
}

function parameters(path: string, query: Schema): object[] {
  return [
    ...Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(query.properties ?? {}).map(([name, { description, ...schema } = {}]) => ({
      name,
      in: 'query',
      description,
      required: query.required?.includes(name),
      schema: name === 'limit' ? { type: 'integer', minimum: 1, maximum: MAX_PAGE_SIZE } : schema,
    })),
  ];
}

function accessRules({ access, method }: Contracts.RouteSpec): object {
  if (access === 'public') return { description: 'Open to anyone.', 'x-access': ['public'], security: [] };
  if (access === 'bot') return { description: 'For bots.', 'x-access': ['bot'], security: [{ botKey: [] }] };
  return {
    description: `For members with the role: ${rolesWith(access).join(', ')}.`,
    'x-access': rolesWith(access),
    security: [{ apiToken: [] }, method === 'GET' ? { cookie: [] } : { cookie: [], csrfToken: [] }],
  };
}

function successContent(
  name: string,
  { produces }: Contracts.RouteSpec,
  response?: Schema,
): object | undefined {
  const content = produces ? { [produces]: {} } : response && json(response);
  // These two have a second media type, which the request chooses.
  if (name === 'exportAudit') return { ...content, 'text/csv': {} };
  return name === 'mcp' ? { ...content, 'text/event-stream': {} } : content;
}

function operation(name: string, route: Contracts.RouteSpec): object {
  const { query, body, response } = schemas['ApiShapes']?.properties?.[name]?.properties ?? {};
  // A binding takes any dimension that its resource declares, in the shape of `tools`.
  if (body)
    resolve(body).additionalProperties ??= name.endsWith('Binding') && resolve(body).properties?.['tools'];
  return {
    operationId: name,
    summary: route.summary,
    tags: [/^\/api\/(\w+)/.exec(route.path)?.[1] ?? (route.access === 'bot' ? 'tools' : 'public')],
    ...accessRules(route),
    parameters: parameters(route.path, resolve(query)),
    requestBody: body && { required: true, content: json(body) },
    responses: {
      [route.status ?? 200]: { description: 'Success.', content: successContent(name, route, response) },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

/** Leaves out `ApiShapes` itself, and the queries that became parameters. */
function schemasUsedBy(value: unknown, used = new Map<string, Schema>()): Map<string, Schema> {
  for (const [$ref, name = ''] of JSON.stringify(value).matchAll(new RegExp(`${SCHEMAS}([^"]+)`, 'g'))) {
    if (!used.has(name)) schemasUsedBy(resolve({ $ref }), used.set(name, resolve({ $ref })));
  }
  return used;
}

const paths: Partial<Record<string, object>> = {};
for (const [name, route] of Object.entries<Contracts.RouteSpec>(ROUTES)) {
  const path = route.path.replace(/:(\w+)/g, '{$1}');
  paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(name, route) };
}

const statuses = Object.entries(STATUS_BY_ERROR_CODE).map(([code, status]) => `\`${code}\` ${status}`);
const responses = {
  Error: {
    description: `A failure. The code decides the status: ${statuses.join(', ')}.`,
    content: json({ $ref: `${SCHEMAS}ErrorBody` }),
  },
};

const description = {
  openapi: '3.1.0',
  info: {
    title: 'Gatehouse',
    version: manifest.version,
    description: "The admin API and the bot API. Each operation's `x-access` lists who may call it.",
    license: { name: 'MIT', identifier: 'MIT' },
  },
  servers: [{ url: '../..', description: 'The server that serves this file.' }],
  paths,
  components: {
    securitySchemes: {
      apiToken: { type: 'http', scheme: 'bearer', description: 'An API token, or `GATEHOUSE_ADMIN_TOKEN`.' },
      botKey: { type: 'http', scheme: 'bearer', description: "A bot's `bk_` key." },
      cookie: {
        type: 'apiKey',
        in: 'cookie',
        name: SIGN_IN_COOKIE,
        description: `Set by \`signIn\`. The header \`${WORKSPACE_HEADER}\` picks the workspace.`,
      },
      csrfToken: {
        type: 'apiKey',
        in: 'header',
        name: CSRF_HEADER,
        description: 'The `csrfToken` of a cookie sign-in.',
      },
    },
    responses,
    schemas: Object.fromEntries([...schemasUsedBy([paths, responses])].sort(([a], [b]) => (a < b ? -1 : 1))),
  },
};

const text = `${JSON.stringify(description, null, 2)}\n`;
if (options.print) {
  process.stdout.write(text);
} else {
  for (const folder of options.write ? ['dist', 'docs'] : ['dist']) {
    await mkdir(join(root, folder), { recursive: true });
    await writeFile(join(root, folder, 'openapi.json'), text);
  }
}
