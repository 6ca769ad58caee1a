const FIRST_MS = 250;
const LONGEST_MS = 5000;
const STABLE_MS = 30_000;

/** Paces reconnections and restarts. The jitter spreads out a fleet that lost its server at the same moment. */
export class Backoff {
  private ceiling = FIRST_MS;

  /** Only a link that lasted resets the pace, so a server that accepts and then drops is not hammered. */
  afterFailure(connectedMs: number): number {
    if (connectedMs >= STABLE_MS) this.ceiling = FIRST_MS;
    const delay = jitter(this.ceiling);
    this.ceiling = Math.min(this.ceiling * 2, LONGEST_MS);
    return delay;
  }

  whileDisabled(): number {
    return jitter(LONGEST_MS);
  }
}

function jitter(ceiling: number): number {
  return ceiling * (0.5 + Math.random() / 2);
}
