import type { BrowserContext } from 'puppeteer-core/internal/api/BrowserContext.js';
import type { Dialog } from 'puppeteer-core/internal/api/Dialog.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import type { Target } from 'puppeteer-core/internal/api/Target.js';

const MAX_TABS = 4;
const MAX_NOTES = 8;
const QUIET = { idleTime: 250, timeout: 3000 };
const LOADING_MS = 10_000;

export const ignore = (): undefined => undefined;

/** The pages of one context. The newest is the one in use, so a popup takes over until it closes. */
export class Tabs {
  acceptsDialogs = false;
  private pages: Page[] = [];
  private readonly arriving = new Set<Promise<void>>();
  private notes: string[] = [];

  constructor(private readonly context: BrowserContext) {
    context.on('targetcreated', (target) => {
      const arrival = this.adopt(target).catch(ignore);
      this.arriving.add(arrival);
      void arrival.then(() => this.arriving.delete(arrival));
    });
  }

  get current(): Page | undefined {
    return this.pages.findLast((page) => !page.isClosed());
  }

  /** A new page in place of all others, which may have hung or crashed. */
  async replace(): Promise<Page> {
    const page = await this.context.newPage();
    await Promise.all(this.arriving);
    this.closeAll(page);
    return page;
  }

  closeAll(except?: Page): void {
    for (const page of this.pages) if (page !== except) void page.close().catch(ignore);
    this.pages = except ? [except] : [];
  }

  /** Waits for what an action has set off: a navigation, some requests, a popup. A busy page is taken as it is. */
  async settle(): Promise<void> {
    for (let round = 0; round < 2; round++) {
      const page = this.current;
      await page?.waitForNetworkIdle(QUIET).catch(ignore);
      await page?.waitForFunction('document.readyState !== "loading"', { timeout: LOADING_MS }).catch(ignore);
      await Promise.all(this.arriving);
      if (this.current === page) return;
    }
  }

  takeNotes(): string[] {
    return this.notes.splice(0);
  }

  private note(text: string): void {
    if (this.notes.length < MAX_NOTES) this.notes.push(text);
  }

  private async adopt(target: Target): Promise<void> {
    const page = await target.page();
    if (!page) return;
    this.pages = [...this.pages.filter((each) => !each.isClosed()), page];
    if (this.pages.length > MAX_TABS) void this.pages.shift()?.close().catch(ignore);
    if (target.opener()) this.note('The page opened a new window, which is now the one in use.');
    page.on('dialog', (dialog) => void this.answer(dialog).catch(ignore));
    page.on('error', () => void page.close().catch(ignore));
    const session = await page.createCDPSession();
    session.on('Page.fileChooserOpened', () => this.note('Files cannot be chosen or uploaded.'));
    await session.send('Page.enable');
    await session.send('Page.setInterceptFileChooserDialog', { enabled: true, cancel: true });
  }

  private answer(dialog: Dialog): Promise<void> {
    if (dialog.type() === 'beforeunload') return dialog.accept();
    const answer = dialog.type() === 'alert' ? 'closed' : this.acceptsDialogs ? 'accepted' : 'dismissed';
    this.note(`A dialog was ${answer}: ${JSON.stringify(dialog.message().slice(0, 300))}`);
    return this.acceptsDialogs ? dialog.accept(dialog.defaultValue()) : dialog.dismiss();
  }
}
