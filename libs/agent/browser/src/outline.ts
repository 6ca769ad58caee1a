import type { SerializedAXNode } from 'puppeteer-core/internal/cdp/Accessibility.js';

/** Puppeteer gives these two without declaring them. Together they name one element of one document. */
export type PageNode = SerializedAXNode & { loaderId?: string; backendNodeId?: number };

const MAX_ADDRESS_LENGTH = 300;
const roles = (list: string): Set<string> => new Set(list.split(' '));
const CONTROLS = roles(
  'link button checkbox radio switch tab textbox searchbox spinbutton slider combobox listbox option treeitem ' +
    'menuitem menuitemcheckbox menuitemradio DisclosureTriangle Date DateTime InputTime ColorWell',
);
/** Their parts are the browser's own, or are told by their value. */
const FIELDS = roles('textbox searchbox spinbutton Date DateTime InputTime ColorWell');
const SIGNPOSTS = roles('heading image Iframe alert dialog alertdialog main navigation form table');
const INLINE = roles('strong emphasis code mark time subscript superscript insertion deletion Abbr');
const CELLS = roles('cell gridcell columnheader rowheader');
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

const hasTable = ({ role, children = [] }: PageNode): boolean => role === 'table' || children.some(hasTable);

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

    // A line break stands for the edge of a block, and a run of them for one.
    const render = (node: PageNode, said = ''): string => {
      const { role, name = '', children = [] } = node;
      if (role === 'StaticText' || role === 'ListMarker') {
        // A page's own words must not pass for a control.
        return said && said.includes(oneLine(name)) ? '' : name.replace(/\[(?=\d+\])/g, '\\[');
      }
      const inside = (told = said): string => children.map((child) => render(child, told)).join('');
      if (CONTROLS.has(role) || (role === 'generic' && node.value !== undefined)) {
        const line = [`[${this.refOf(node, before)}]`, role, ...detailsOf(node)].join(' ');
        return `\n${line}\n${FIELDS.has(role) ? '' : inside(oneLine([name, node.value].join(' ')))}\n`;
      }
      if (SIGNPOSTS.has(role) && !said && (name || role !== 'image'))
        return `\n${['#', role, ...detailsOf(node)].join(' ')}\n${inside(role === 'heading' ? oneLine(name) : '')}\n`;
      // A table within a cell is part of a layout, and keeps its lines.
      if (CELLS.has(role) && !hasTable(node)) return `| ${oneLine(inside())} `;
      return INLINE.has(role) ? inside() : `\n${inside()}\n`;
    };
    const lines = root ? render(root).split('\n') : [];
    return lines
      .map((line) => line.trimEnd())
      .filter(Boolean)
      .join('\n');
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
