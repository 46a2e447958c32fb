import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { systemClock } from '../src/util/clock.ts';
import { childController } from '../src/util/timeout.ts';

/** A Context whose log can be read back, and whose signal aborts when the test ends. */
export function testContext() {
  const logs = [];
  const shutdown = childController(undefined);
  onTestFinished(() => shutdown.abort());
  const log = pino({ base: null }, { write: (line) => logs.push(JSON.parse(line)) });
  return { clock: systemClock, log, signal: shutdown.signal, logs, stop: () => shutdown.abort() };
}
