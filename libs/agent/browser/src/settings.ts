import * as z from 'zod';
import { type Section, text } from '#agent/config';

export interface Settings {
  path?: string | undefined;
  max_bots: number;
  idle_seconds: number;
}

const upTo = (most: number): z.ZodType<number> =>
  text
    .refine(
      (written) => /^[1-9]\d*$/.test(written) && Number(written) <= most,
      `must be a whole number from 1 to ${most}`,
    )
    .transform(Number);

export const settingsSchemaOf = (section: Section): z.ZodObject & z.ZodType<Settings> =>
  z.strictObject({
    path: text
      .transform((written) => (written.includes('/') ? section.resolvePath(written) : written))
      .optional(),
    max_bots: upTo(100).default(8),
    idle_seconds: upTo(86_400).default(300),
  });
