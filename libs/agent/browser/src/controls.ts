import type { ElementHandle } from 'puppeteer-core/internal/api/ElementHandle.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import { ToolFailure } from '#agent/builtins';

/** As much of an element as is used here. The functions that take one run in the page. */
interface Control {
  localName: string;
  type?: string;
  disabled?: boolean;
  readOnly?: boolean;
  isContentEditable: boolean;
  value: string;
  selected: boolean;
  ownerDocument: { getSelection(): { selectAllChildren(control: Control): void } };
  closest(selector: string): Control | null;
  matches(selector: string): boolean;
  focus(): void;
  select?(): void;
  dispatchEvent(event: Event): boolean;
}

/** Keystrokes let a page suggest and validate as it would for a person. Longer text is pasted. */
const TYPED_LENGTH = 200;

/** The list of a `select` is drawn outside the page, where no click can land. */
function chooseOption(option: Control): boolean {
  const list = option.localName === 'option' && !option.matches(':disabled') && option.closest('select');
  if (!list) return false;
  option.selected = true;
  for (const type of ['input', 'change']) list.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

/** Focuses a field and selects what it holds. A date or the like has no text to select, and is set at once. */
function prepare(field: Control, text: string): 'text' | 'password' | 'set' | 'unfit' | undefined {
  const type = field.localName === 'input' || field.localName === 'textarea' ? (field.type ?? '') : '';
  if (field.disabled || field.readOnly) return undefined;
  field.focus();
  if (/^(?:date|datetime-local|month|week|time|color|range)$/.test(type)) {
    field.value = text;
    for (const name of ['input', 'change']) field.dispatchEvent(new Event(name, { bubbles: true }));
    return field.value === text.toLowerCase() || field.value === text ? 'set' : 'unfit';
  }
  if (/^(?:text|textarea|search|email|url|tel|number|password)$/.test(type)) field.select?.();
  else if (field.isContentEditable) field.ownerDocument.getSelection().selectAllChildren(field);
  else return undefined;
  // A hidden field takes no focus, and the text would go to another.
  if (!field.closest(':focus')) return undefined;
  return type === 'password' ? 'password' : 'text';
}

export async function click(element: ElementHandle): Promise<void> {
  if (!(await element.evaluate(chooseOption))) await element.click();
}

/** Replaces what a field holds. `onPassword` is called before any of a password is typed. */
export async function fill(
  page: Page,
  element: ElementHandle,
  text: string,
  onPassword: () => void,
): Promise<void> {
  const kind = await element.evaluate(prepare, text);
  if (!kind) throw new ToolFailure('that is not a field that takes text now. To choose an option, click it');
  if (kind === 'unfit')
    throw new ToolFailure('the field does not take that value. Write a date as 2030-12-31');
  if (kind === 'set') return;
  if (kind === 'password') onPassword();
  if (text === '') await page.keyboard.press('Delete');
  // As keystrokes, a line break would submit the form and a tab would leave the field.
  else if (text.length > TYPED_LENGTH || /\p{Cc}/u.test(text)) await page.keyboard.sendCharacter(text);
  else await page.keyboard.type(text);
}
