import { expect, test, vi } from 'vitest';
import { TimeoutError } from '../util/timeout.ts';
import { NodeWriter } from './node-writer.ts';

const stored = { metadata: { name: 'a', uid: 'u', resourceVersion: '1' } };

/** The server takes as long as each of `latenciesMs` in turn. */
function writerWith(...latenciesMs) {
  let now = 0;
  const timeouts = [];
  async function patch(_path, _type, _body, { timeoutMs }) {
    const latencyMs = latenciesMs.shift();
    timeouts.push(timeoutMs);
    now += Math.min(latencyMs, timeoutMs);
    if (latencyMs > timeoutMs) throw new TimeoutError(timeoutMs);
    return stored;
  }
  const leader = { mayWrite: () => true, clock: { elapsed: () => now } };
  const writer = new NodeWriter({ patch }, { get: () => stored, refresh: vi.fn() }, leader);
  const report = vi.fn();
  return {
    writer,
    timeouts,
    report,
    write: () => writer.patch('a', { patch: {}, report }).catch(() => false),
  };
}

test('waits longer while the API server is slow, and only then', async () => {
  const { timeouts, write } = writerWith(5000, 5000, 10, 10);
  expect([await write(), await write(), await write(), await write()]).toEqual([
    false,
    true,
    true,
    true,
  ]);
  expect(timeouts).toEqual([3000, 9000, 12_000, 3000]);
});

test('reports a patch whose answer was lost at the next probe, once', async () => {
  const { writer, report, write } = writerWith(Infinity);
  await write();
  expect(report).not.toHaveBeenCalled();
  writer.current('a');
  writer.current('a');
  expect(report.mock.calls).toEqual([[stored]]);
});
