import type { SerializedAXNode } from 'puppeteer-core/internal/cdp/Accessibility.js';

/** Puppeteer gives these two without declaring them. Together they name one element of one document. */
export type PageNode = SerializedAXNode & { loaderId?: string; backendNodeId?: number };

const MAX_ADDRESS_LENGTH = 300;
const TEXT = new Set(['StaticText', 'text']);
const FRAMING = new Set(['RootWebArea', 'LineBreak', 'InlineTextBox', 'none', 'MenuListPopup']);
const INERT = new Set([
  ...[
    'heading',
    'image',
    'img',
    'Iframe',
    'alert',
    'status',
    'dialog',
    'alertdialog',
    'separator',
    'progressbar',
  ],
  ...['banner', 'complementary', 'contentinfo', 'form', 'main', 'navigation', 'region', 'search'],
]);
const STATES = [
  'disabled',
  'checked',
  'pressed',
  'selected',
  'expanded',
  'required',
  'readonly',
  'invalid',
] as const;

const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

function detailsOf(node: PageNode): string[] {
  const { name, description, value, url } = node;
  const label = oneLine(name || description || '');
  return [
    ...(label ? [JSON.stringify(label)] : []),
    ...(value === undefined || value === '' ? [] : [`value=${JSON.stringify(value)}`]),
    ...STATES.filter((state) => node[state]).map((state) => (node[state] === 'mixed' ? 'mixed' : state)),
    ...(node.role === 'link' && url ? [url.slice(0, MAX_ADDRESS_LENGTH)] : []),
  ];
}

/** A page as text, with a number for each thing that can be clicked or typed into. */
export class Outline {
  private lastRef = 0;
  private byRef = new Map<number, PageNode>();
  private refs = new Map<string, number>();

  /** An element keeps its number, and no number is given twice, so an old one never means something new. */
  describe(root: PageNode | null): string {
    const before = this.refs;
    this.byRef = new Map();
    this.refs = new Map();
    const lines: string[] = [];

    const visit = (node: PageNode, said: string): void => {
      const { role, name = '', children = [] } = node;
      if (TEXT.has(role)) {
        const text = oneLine(name);
        // A page's own words must not pass for a control.
        if (!said.includes(text)) lines.push(/^[[\\]/.test(text) ? `\\${text}` : text);
        return;
      }
      const isShown = !FRAMING.has(role);
      if (isShown) {
        const mark = INERT.has(role) ? '#' : `[${this.refOf(node, before)}]`;
        lines.push([mark, role, ...detailsOf(node)].join(' '));
      }
      const isLabelledByContent = isShown && !INERT.has(role);
      for (const child of children)
        visit(child, isLabelledByContent ? oneLine(`${name} ${node.value ?? ''}`) : '');
    };
    if (root) visit(root, '');
    return lines.join('\n');
  }

  nodeOf(ref: number): PageNode | undefined {
    return this.byRef.get(ref);
  }

  private refOf(node: PageNode, before: ReadonlyMap<string, number>): number {
    const identity = [node.loaderId, node.backendNodeId].join();
    const ref = (!this.refs.has(identity) && before.get(identity)) || ++this.lastRef;
    this.refs.set(identity, ref);
    this.byRef.set(ref, node);
    return ref;
  }
}
