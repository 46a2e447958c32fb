import { expect, it } from 'vitest';
import { RemoteClock } from './remote-clock.ts';

const now = 1_900_000_000_000;

it.each([
  ['is 3 minutes behind', -180_000, 10, -179_500],
  ['is 3 minutes behind, and slow', -180_000, 3000, -179_500],
  ['is only a second ahead', 1000, 10, 0],
  ['may only have been slow', -5000, 5000, 0],
  ['has no valid date', NaN, 10, 0],
])('takes the time of a reply that %s', (_, aheadMs, tookMs, offsetMs) => {
  const clock = new RemoteClock({ now: () => now, elapsed: () => tookMs });
  clock.onReply(new Date(now + aheadMs).toUTCString(), 0);
  expect(clock.now() - now).toBe(offsetMs);
});
