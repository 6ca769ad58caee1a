// Takes JSON apart and puts it together as text, so that no number passes through a double. It finds where values
// end and checks no more than that: the server parses whatever it is sent.

/** An object's values as JSON text, by name. */
export type Members = Map<string, string>;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** Undefined if the text is no object. */
export function membersOf(json = ''): Members | undefined {
  const members: Members = new Map();
  const isWhole = split(json, OPEN_BRACE, (start, colon, end) => {
    const name = textOf(json.slice(start, colon).trim());
    if (name !== undefined) members.set(name, json.slice(colon + 1, end).trim());
  });
  return isWhole ? members : undefined;
}

/** Undefined if the text is no array. */
export function elementsOf(json = ''): string[] | undefined {
  const elements: string[] = [];
  const isWhole = split(json, OPEN_BRACKET, (start, _colon, end) => {
    const element = json.slice(start, end).trim();
    if (element) elements.push(element);
  });
  return isWhole ? elements : undefined;
}

export function objectOf(members: Members): string {
  return `{${[...members].map(([name, value]) => `${JSON.stringify(name)}:${value}`).join(',')}}`;
}

/** The value of a JSON string, or undefined for any other text. */
export function textOf(json = ''): string | undefined {
  if (json.charCodeAt(0) !== QUOTE) return undefined;
  return json.includes('\\') ? (valueOf(json) as string | undefined) : json.slice(1, -1);
}

/** Undefined if the text is not JSON. */
export function valueOf(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Rewrites each string and each number, given as its JSON text, and leaves all else as it is. */
export function mapScalars(json: string, change: (scalar: string, isName: boolean) => string): string {
  const starts = /"|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  let changed = '';
  let copied = 0;
  for (let match; (match = starts.exec(json));) {
    if (match[0] === '"') starts.lastIndex = endOfString(json, match.index) + 1;
    colon.lastIndex = starts.lastIndex;
    const scalar = json.slice(match.index, starts.lastIndex);
    const replacement = change(scalar, colon.test(json));
    if (replacement === scalar) continue;
    changed += json.slice(copied, match.index) + replacement;
    copied = starts.lastIndex;
  }
  return changed + json.slice(copied);
}

/** Visits the parts between the commas of a container. Gives whether the container was there, and was closed. */
function split(
  json: string,
  opening: number,
  visit: (start: number, colon: number, end: number) => void,
): boolean {
  let start = json.length - json.trimStart().length;
  if (json.charCodeAt(start++) !== opening) return false;
  for (let at = start, colon = start, depth = 1; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = endOfString(json, at);
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      if (--depth > 0) continue;
      visit(start, colon, at);
      return true;
    } else if (depth > 1) continue;
    else if (code === COLON) colon = at;
    else if (code === COMMA) {
      visit(start, colon, at);
      start = colon = at + 1;
    }
  }
  return false;
}

/** Where the string that opens at `start` closes, or the text's length if it never does. */
export function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end > 0; end = json.indexOf('"', end + 1)) {
    let before = end - 1;
    while (json.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return json.length;
}
