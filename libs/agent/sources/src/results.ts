import { LINK_LIMITS } from '#common/protocol';

export const RESULT_TOO_LARGE = `The tool ran, but its result is larger than ${LINK_LIMITS.resultBytes / 2 ** 20} MiB. Ask for less at a time.`;

/** The MCP result of a tool that ran and failed, as JSON. */
export function toolError(text: string): string {
  return JSON.stringify({ content: [{ type: 'text', text }], isError: true });
}
