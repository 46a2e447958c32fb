import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../test/context.ts';
import { WritePacer, WriteTooSoon } from './write-pacer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const object = { namespace: 'default', name: 'demo', uid: 'first' };

/** Asks for a write every 50 ms, for 20 s. */
async function keepWriting(inputsAt, send = vi.fn(async () => undefined)) {
  const onContested = vi.fn();
  const pacer = new WritePacer(testContext().clock, onContested);
  const errors = [];
  for (let tick = 0; tick < 400; tick++) {
    await pacer.write(object, inputsAt(tick), send).catch((error) => errors.push(error));
    await vi.advanceTimersByTimeAsync(50);
  }
  return { sent: send.mock.calls.length, warnings: onContested.mock.calls.length, errors };
}

it('backs off from a write that has to be made again and again, and tells of it once', async () => {
  const { sent, warnings, errors } = await keepWriting(() => 'same');
  expect([sent, warnings]).toEqual([6, 1]);
  expect(errors.every((error) => error instanceof WriteTooSoon && error.delayMs > 0)).toBe(true);
});

it('holds up no write of something new', async () => {
  expect(await keepWriting((tick) => tick)).toEqual({ sent: 400, warnings: 0, errors: [] });
});

it('does not take a write that failed for one that was undone', async () => {
  const send = vi.fn(() => Promise.reject(new Error('away')));
  expect(await keepWriting(() => 'same', send)).toMatchObject({ sent: 400, warnings: 0 });
});
