import type { Browser } from 'puppeteer-core/internal/api/Browser.js';
import type { BrowserContext } from 'puppeteer-core/internal/api/BrowserContext.js';
import type { ElementHandle } from 'puppeteer-core/internal/api/ElementHandle.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import { TimeoutError } from 'puppeteer-core/internal/common/Errors.js';
import { type Result, textResult, ToolFailure } from '#agent/builtins';
import { secretBlanker } from '#agent/sources';
import { VIEWPORT } from './chromium.js';
import { click, fill } from './controls.js';
import { ExitProxy } from './exit-proxy.js';
import { Outline } from './outline.js';
import type { Reach } from './reach.js';
import { ignore, Tabs } from './tabs.js';
import { type ClickArgs, type ElementArgs, NO_PAGE, type ReadArgs, type TypeArgs } from './tools.js';

const READ_LENGTH = 20_000;
/** An action shows the start of the page, which often spares a read. */
const GLANCE_LENGTH = 6000;
const NAVIGATION_MS = 20_000;
const MAX_SCREENSHOT_HEIGHT = 8000;
const MAX_PASSWORDS = 32;
/** Past these, the browser takes too long to say what is on a page, and only its text is read. */
const MAX_ELEMENTS = 30_000;
const MAX_PLAIN_TEXT = 2_000_000;

/** One bot's cookies, pages and way out. */
export class Session {
  private readonly tabs: Tabs;
  private readonly outline = new Outline();
  private passwords: string[] = [];

  private constructor(
    private readonly context: BrowserContext,
    private readonly proxy: ExitProxy,
  ) {
    this.tabs = new Tabs(context);
  }

  static async start(browser: Browser, reach: Reach): Promise<Session> {
    const proxy = new ExitProxy(reach);
    try {
      const context = await browser.createBrowserContext({
        proxyServer: await proxy.listen(),
        // Chromium would otherwise go straight to loopback and link-local addresses.
        proxyBypassList: ['<-loopback>'],
        downloadBehavior: { policy: 'deny' },
      });
      return new Session(context, proxy);
    } catch (error) {
      proxy.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.proxy.close();
    await this.context.close().catch(ignore);
  }

  closePages(): void {
    this.tabs.closeAll();
  }

  /** Runs an action. Its failure gains what the browser was not told, and nothing in it shows a typed password. */
  async perform(action: (session: Session) => Promise<Result>): Promise<Result> {
    let result: Result;
    try {
      result = await action(this);
    } catch (error) {
      const [cause = ''] = (error as Error).message.split('\n');
      const why =
        error instanceof TimeoutError || cause.includes('protocolTimeout')
          ? 'the page does not answer'
          : cause;
      throw new ToolFailure(this.blank([why.slice(0, 500), ...this.takeNotes()].join('\n')));
    }
    const notes = textResult('', ...this.takeNotes()).content.slice(1);
    const content = [...result.content, ...notes].map((block) =>
      block.type === 'text' ? { ...block, text: this.blank(block.text).toWellFormed() } : block,
    );
    return { content };
  }

  async open(url: string): Promise<Result> {
    const page = await this.tabs.replace();
    this.takeNotes();
    const response = await page
      .goto(url, { waitUntil: 'domcontentloaded', timeout: NAVIGATION_MS })
      .catch((error: unknown) => {
        if (error instanceof TimeoutError && page.url() !== 'about:blank') return null;
        void page.close().catch(ignore);
        const code = /net::(\w+)/.exec(String(error))?.[1];
        if (code === 'ERR_ABORTED')
          throw new ToolFailure('that is no page to show, and files are not downloaded');
        if (code === 'ERR_SOCKS_CONNECTION_FAILED') throw new ToolFailure('the page did not load');
        throw code ? new ToolFailure(`the page did not load (${code})`) : error;
      });
    const status = response?.status() ?? 0;
    return this.glance(status >= 400 && `The server answered with status ${status}.`);
  }

  async read({ offset = 0, length = READ_LENGTH }: ReadArgs, note?: string | false): Promise<Result> {
    const page = this.page();
    const heading = `Title: ${(await page.title()).slice(0, 300)}\nURL: ${page.url().slice(0, 2000)}`;
    // Before the cut, which could leave half of a password.
    const whole = this.blank(await this.describe(page));
    let end = offset + length;
    const lastBreak = whole.lastIndexOf('\n', end);
    if (end < whole.length && lastBreak > offset) end = lastBreak + 1;
    return textResult(
      `${heading}\n\n${whole.slice(offset, end)}`,
      note,
      end < whole.length &&
        `Cut at ${end} of ${whole.length} characters. Go on with browser_read and offset ${end}.`,
    );
  }

  async click(args: ClickArgs): Promise<Result> {
    this.tabs.acceptsDialogs = args.accept_dialog ?? false;
    try {
      await this.useElement(args, click);
      return await this.glance();
    } finally {
      this.tabs.acceptsDialogs = false;
    }
  }

  async type(args: TypeArgs): Promise<Result> {
    const { text, submit } = args;
    const page = this.page();
    // The log leaves the argument out, so this note is its record of what was typed.
    let note = `Typed ${JSON.stringify(text.slice(0, 1000))}.`;
    const onPassword = (): void => {
      note = 'Typed a password.';
      const inForm = new URLSearchParams({ '': text }).toString().slice(1);
      this.passwords = [...this.passwords, text, inForm].slice(-2 * MAX_PASSWORDS);
    };
    await this.useElement(args, (element) => fill(page, element, text, onPassword));
    if (submit) await page.keyboard.press('Enter');
    return this.glance(note);
  }

  async screenshot(fullPage = false): Promise<Result> {
    const page = this.page();
    const tall = fullPage ? Number(await page.evaluate('document.documentElement.scrollHeight')) : 0;
    const height = Math.min(tall, MAX_SCREENSHOT_HEIGHT);
    const data = await page.screenshot({
      encoding: 'base64',
      ...(height > VIEWPORT.height && { clip: { x: 0, y: 0, width: VIEWPORT.width, height } }),
    });
    const cut =
      tall > height ? [{ type: 'text', text: `[Cut at ${height} of ${tall} pixels.]` } as const] : [];
    return { content: [{ type: 'image', data, mimeType: 'image/png' }, ...cut] };
  }

  private page(): Page {
    const page = this.tabs.current;
    if (!page) throw new ToolFailure(NO_PAGE);
    if (page.url().startsWith('chrome-error:'))
      throw new ToolFailure('the page did not load. Use browser_open to go on');
    return page;
  }

  private async glance(note?: string | false): Promise<Result> {
    await this.tabs.settle();
    return this.read({ length: GLANCE_LENGTH }, note);
  }

  private async describe(page: Page): Promise<string> {
    if (Number(await page.evaluate('document.querySelectorAll("*").length')) <= MAX_ELEMENTS)
      return this.outline.describe(
        await page.accessibility.snapshot({ includeIframes: true, interestingOnly: false }),
      );
    const text = String(
      await page.evaluate(`document.documentElement.innerText.slice(0, ${MAX_PLAIN_TEXT})`),
    );
    return `${this.outline.describe(null)}# The page is too large for references. Use selectors.\n${text}`;
  }

  private async useElement(
    { ref, selector }: ElementArgs,
    use: (element: ElementHandle) => Promise<void>,
  ): Promise<void> {
    const page = this.page();
    const element = await (ref === undefined
      ? page.$(selector ?? '')
      : this.outline.nodeOf(ref)?.elementHandle().catch(ignore));
    if (!element)
      throw new ToolFailure(
        ref === undefined ? 'nothing matches the selector' : `[${ref}] is not on the page now. Read it again`,
      );
    try {
      await use(element);
    } finally {
      void element.dispose().catch(ignore);
    }
  }

  private takeNotes(): string[] {
    return [...this.tabs.takeNotes(), ...this.proxy.takeProblems()];
  }

  private blank(text: string): string {
    return secretBlanker(this.passwords)(text);
  }
}
