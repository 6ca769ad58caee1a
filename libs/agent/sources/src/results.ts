/** The MCP result of a tool that ran and failed, as JSON. */
export function toolError(text: string): string {
  return JSON.stringify({ content: [{ type: 'text', text }], isError: true });
}
