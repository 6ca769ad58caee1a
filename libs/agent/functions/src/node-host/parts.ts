import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Sdk from '#sdk/typescript';
import type * as Hooks from './hooks.js';
import type * as Policy from './policy.js';

/** The host is built as several CommonJS files, so that each can be loaded at the moment it is needed. */
interface Parts {
  gatehouse: typeof Sdk;
  hooks: typeof Hooks;
  policy: typeof Policy;
}

export const nodeRequire = createRequire(__filename);

export const pathOfPart = (name: keyof Parts): string => join(__dirname, `${name}.cjs`);

export const part = <Name extends keyof Parts>(name: Name): Parts[Name] =>
  nodeRequire(pathOfPart(name)) as Parts[Name];

/** Carries the paths of imported files. Before Node 22.15, module hooks run in a thread of their own. */
export const IMPORTS_CHANNEL = 'gatehouse-imports';
