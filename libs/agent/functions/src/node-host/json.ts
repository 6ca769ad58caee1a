import { isInteger, parse } from 'lossless-json';

const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

function readNumber(digits: string): number | bigint {
  const number = Number(digits);
  return isInteger(digits) && !Number.isSafeInteger(number) ? BigInt(digits) : number;
}

/** An integer that a double cannot hold becomes a bigint. */
export function parseArguments(json: string): Record<string, unknown> {
  // The copy sheds a prototype that a "__proto__" key has set, through which an unchecked argument could be read.
  if (LONG_NUMBER.test(json)) return { ...(parse(json, null, readNumber) as object) };
  return JSON.parse(json) as Record<string, unknown>;
}

/** A bigint keeps its digits. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Node 20 has no JSON.rawJSON.
    const mark = crypto.randomUUID();
    const marked = JSON.stringify(value, (_, each: unknown) =>
      typeof each === 'bigint' ? `${mark}${String(each)}` : each,
    );
    return marked.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const RESULT_FIELDS = ['content', 'structuredContent', 'isError', '_meta'];
const BLOCK_TYPES: unknown[] = ['text', 'image', 'audio', 'resource', 'resource_link'];

const isMcpResult = (value: unknown): boolean =>
  isRecord(value) &&
  Array.isArray(value['content']) &&
  Object.keys(value).every((field) => RESULT_FIELDS.includes(field)) &&
  value['content'].every((block) => isRecord(block) && BLOCK_TYPES.includes(block['type']));

const textContent = (text: string): string => `"content":[{"type":"text","text":${JSON.stringify(text)}}]`;

export const errorResult = (message: string): string => `{${textContent(message)},"isError":true}`;

/** The MCP result, as JSON, for what a function returned. */
export function resultOf(value: unknown): string {
  if (typeof value === 'string') return `{${textContent(value)}}`;
  if (value === undefined) return '{"content":[]}';
  const json = toJson(
    value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value,
  );
  if (isMcpResult(value)) return json;
  return json.startsWith('{')
    ? `{${textContent(json)},"structuredContent":${json}}`
    : `{${textContent(json)}}`;
}

/** Fills in the schema's defaults, and makes a bigint of each `int64`. */
export function complete(given: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return given;
  const { properties, items, format, default: fallback } = schema;
  const value = given === undefined && fallback !== undefined ? structuredClone<unknown>(fallback) : given;
  if (format === 'int64' && Number.isInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map((item) => complete(item, items));
  if (isRecord(value) && isRecord(properties)) {
    for (const name in properties) {
      const field = complete(Object.hasOwn(value, name) ? value[name] : undefined, properties[name]);
      if (field !== undefined) value[name] = field;
    }
  }
  return value;
}
