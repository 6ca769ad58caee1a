import { LineSplitter } from '#agent/processes';
import { type Blank, logBlanker } from './blanking.js';
import type { RunnerOptions } from './options.js';

const LINE_BYTES = 4096;
const LINES_PER_SPELL = 100;
const SPELL_MS = 10_000;
const STACK_FRAME = /^\s+(?:at .*:\d+:\d+\)?$|File ".*", line \d+)/;

/** Takes what a child prints to the agent's log. */
export class ChildLog {
  /**
   * Set once the child has been given a call's secret. The agent keeps none past its call, and so could not blank
   * one that is printed later. From then on only stack frames pass.
   */
  hasSeenSecrets = false;
  readonly blank: Blank;
  private readonly warn: (line: string) => void;
  private spellEnds = 0;
  private linesLeft = 0;
  private readonly lines = new LineSplitter(LINE_BYTES, {
    onLine: (line): void => this.log(this.clean(line)),
    // Cutting it could leave half a secret, which blanking would miss.
    onOverlong: (): void => this.log(`(a line of more than ${LINE_BYTES} bytes)`),
  });

  constructor({ label, events, secrets = [] }: RunnerOptions) {
    this.warn = (line): void => events.warn(`${label} ${line}`);
    this.blank = logBlanker([...secrets]);
  }

  /** The log takes a line at a time. */
  write(text: string): void {
    const [first = '', ...rest] = text.split('\n');
    this.warn(first);
    for (const line of rest) this.warn(`| ${line}`);
  }

  add(chunk: Buffer): void {
    this.lines.add(chunk);
  }

  clean(output: string): string {
    const lines = this.blank(output).split('\n');
    return lines.filter((line) => !this.hasSeenSecrets || STACK_FRAME.test(line)).join('\n');
  }

  private log(line: string): void {
    if (!line.trim()) return;
    if (Date.now() > this.spellEnds) {
      this.spellEnds = Date.now() + SPELL_MS;
      this.linesLeft = LINES_PER_SPELL;
    }
    if (--this.linesLeft >= 0) this.warn(`printed: ${line}`);
    else if (this.linesLeft === -1) this.warn('prints too much. Some lines are left out.');
  }
}
