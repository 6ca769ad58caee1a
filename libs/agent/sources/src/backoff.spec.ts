import { Backoff } from './backoff.js';

describe('Backoff', () => {
  test('doubles up to its cap, with jitter', () => {
    const backoff = new Backoff();
    const delays = Array.from({ length: 2000 }, () => backoff.afterFailure(0));
    delays.forEach((delay, attempt) => {
      const ceiling = Math.min(250 * 2 ** attempt, 5000);
      expect(delay).toBeGreaterThanOrEqual(ceiling / 2);
      expect(delay).toBeLessThanOrEqual(ceiling);
    });
    expect(new Set(delays).size).toBeGreaterThan(1000);
  });

  test('resets after a stable link, and not after a brief one', () => {
    const backoff = new Backoff();
    for (let attempt = 0; attempt < 10; attempt++) backoff.afterFailure(0);
    expect(backoff.afterFailure(29_000)).toBeGreaterThanOrEqual(2500);
    expect(backoff.afterFailure(30_000)).toBeLessThanOrEqual(250);
  });
});
