import * as z from 'zod';

const hint = z.boolean().optional();

/** Only what would make a bot's client reject a whole list of tools. The input schema is checked apart. */
export const listable = z.object({
  name: z.string().min(1),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: z.unknown().optional(),
  outputSchema: z.object({}).optional(),
  icons: z.array(z.object({ src: z.string() })).optional(),
  _meta: z.object({}).optional(),
  annotations: z
    .object({
      title: z.string().optional(),
      readOnlyHint: hint,
      destructiveHint: hint,
      idempotentHint: hint,
      openWorldHint: hint,
    })
    .optional(),
});

export function faultOfDefinition({ issues }: z.ZodError): string {
  const [{ path, message }] = issues as [z.core.$ZodIssue];
  return `its ${path.join('.') || 'definition'} is malformed (${message})`;
}
