import type { Host } from './types.js';

/** The dimensions with rules of their own. Any other is matched as plain globs, like `tools`. */
export const DIMENSIONS = ['tools', 'paths', 'commands', 'images', 'hosts'] as const;

/** Sizes past which a verdict or a save is refused. Lengths are in UTF-16 units. */
export const POLICY_LIMITS = {
  patternsPerDimension: 1000,
  patternLength: 1024,
  /** Any one value but a command line. */
  valueLength: 4096,
  pathDepth: 256,
  commandsPerLine: 100,
  /** `$(`, `<(` and `>(` in a command line, quoted or not. The parser's time grows with their nesting. */
  openersPerLine: 16,
  valuesPerCall: 256,
  /** Of all paths of one call together. */
  segmentsPerCall: 4096,
  /** All guarded values of one call together, and so also the longest command line. */
  lengthPerCall: 32_768,
} as const;

/** A value or pattern that is refused whatever the allow list holds. The reason never quotes the text. */
export class Unacceptable extends Error {}

export interface Pattern<Value> {
  readonly text: string;
  matches(value: Value): boolean;
}

/** How one dimension reads its patterns and values. Both throw `Unacceptable`. */
export interface Dimension<Value> {
  readPattern(text: string, host: Host): Pattern<Value>;
  readValue(text: string, host: Host): Value;
}

export function requireText(text: string, maxLength: number): void {
  if (text === '') throw new Unacceptable('it is empty');
  if (text.length > maxLength) throw new Unacceptable(`it is longer than ${maxLength} characters`);
  if (text.includes('\0')) throw new Unacceptable('it holds a NUL character');
  if (!text.isWellFormed()) throw new Unacceptable('it is not valid Unicode');
}

export function requirePatternText(text: string): void {
  requireText(text, POLICY_LIMITS.patternLength);
  if (text.startsWith('!')) {
    throw new Unacceptable('a leading "!" does not exclude anything; list what is allowed instead');
  }
}

export const BRACE_LIST = 'a brace list is not expanded; write one pattern for each choice';

export function refuseBraceList(text: string): void {
  const groups = text.match(/\{[^{}]*\}/g) ?? [];
  if (groups.some((group) => /,|\.\./.test(group))) throw new Unacceptable(BRACE_LIST);
}
