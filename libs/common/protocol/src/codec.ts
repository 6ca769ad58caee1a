import type * as z from 'zod';

// A message is a frame a line. A frame is a JSON header, then a tab before each JSON body. Bodies stay text, so
// that they are neither escaped twice nor rounded through a double on their way.

export class ProtocolError extends Error {}

export interface Received<Frame> {
  frame: Frame;
  bodies: string[];
}

/** Bodies must be JSON with no raw tab or newline, as `JSON.stringify` writes it. */
export function encodeFrame(frame: object, bodies: readonly string[]): string {
  let line = JSON.stringify(frame);
  for (const body of bodies) line += `\t${body}`;
  return line;
}

export function* decodeMessage<Frame>(message: string, schema: z.ZodType<Frame>): Generator<Received<Frame>> {
  for (let start = 0; start <= message.length;) {
    const newline = message.indexOf('\n', start);
    const end = newline < 0 ? message.length : newline;
    const [header = '', ...bodies] = message.slice(start, end).split('\t', 4);
    yield { frame: parseHeader(header, schema), bodies };
    start = end + 1;
  }
}

function parseHeader<Frame>(header: string, schema: z.ZodType<Frame>): Frame {
  let value: unknown;
  try {
    value = JSON.parse(header);
  } catch {
    throw new ProtocolError('A frame is not JSON.');
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new ProtocolError(
    `A frame is malformed at "${issue?.path.join('.') ?? ''}": ${issue?.message ?? ''}`,
  );
}
