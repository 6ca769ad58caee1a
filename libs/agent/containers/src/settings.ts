import * as z from 'zod';
import { text, toggle } from '#agent/config';

const UNITS = { m: 2 ** 20, g: 2 ** 30 };
const SMALLEST_MEMORY = 16 * UNITS.m;

/** A number, or `none` for no cap. */
function cap(
  shape: RegExp,
  example: string,
  read: (written: string) => number = Number,
): z.ZodType<number | null> {
  return text
    .toLowerCase()
    .refine(
      (written) => written === 'none' || (shape.test(written) && read(written) > 0),
      `must be ${example}, or none`,
    )
    .transform((written) => (written === 'none' ? null : read(written)));
}

function bytesOf(written: string): number {
  const bytes = Math.round(parseFloat(written) * (written.includes('g') ? UNITS.g : UNITS.m));
  return bytes < SMALLEST_MEMORY ? 0 : bytes;
}

export const settingsSchema = z.strictObject({
  engine: text
    .toLowerCase()
    .pipe(z.enum(['docker', 'podman'], { error: 'must be docker or podman' }))
    .optional(),
  memory: cap(/^\d{1,7}(?:\.\d+)? ?[mg](?:i?b)?$/, 'a size from 16m up, such as 512m or 2g', bytesOf).default(
    UNITS.g,
  ),
  processes: cap(/^\d{1,7}$/, 'a whole number above 0').default(512),
  cpus: cap(/^\d{1,4}(?:\.\d{1,2})?$/, 'a number above 0, such as 1.5').default(null),
  network: toggle.default(false),
  pull: toggle.default(true),
  options: z
    .array(text.regex(/^(?:--\w.*)?$/, 'must be one option with its value, such as --cap-add=CHOWN'), {
      error: 'must be a list, such as [--cap-add=CHOWN]',
    })
    .transform((options) => options.filter(Boolean))
    .default([]),
});

export type Settings = z.infer<typeof settingsSchema>;
