import { pino } from 'pino';
import { expect, it } from 'vitest';
import { systemClock } from '../util/clock.ts';
import { Controller } from './controller.ts';
import { Metrics } from './metrics.ts';

it('a backlog of reconciles that need no I/O lets timers run, and keeps its order', async () => {
  const keys = Array.from({ length: 1000 }, (_, index) => `key-${index}`);
  const done = [];
  // Each reconcile takes a millisecond.
  const clock = { ...systemClock, elapsed: () => done.length };
  const stop = new AbortController();
  const controller = new Controller(
    {
      name: 'toys',
      reconcile(key) {
        done.push(key);
        return Promise.resolve({ next: 'done' });
      },
      workersPerLane: 8,
      timeoutMs: 60_000,
      backoff: { baseMs: 1, maxMs: 1 },
      metrics: new Metrics(),
    },
    { clock, log: pino({ enabled: false }), signal: stop.signal },
  );
  for (const key of keys) controller.enqueue(key);
  const doneAtTimer = await new Promise((resolve) => setTimeout(() => resolve(done.length)));
  expect(doneAtTimer).toBeLessThan(100);
  await expect.poll(() => done).toEqual(keys);
  stop.abort();
  await controller.stopped();
});
