import { expect, test, vi } from 'vitest';
import { ApiError } from '../../kube/api-error.ts';
import { TimeoutError } from '../../util/timeout.ts';
import { NodeWriter } from './node-writer.ts';

const stored = { metadata: { name: 'a', uid: 'u', resourceVersion: '1' } };

/** The server takes as long as each of `latenciesMs` in turn. A negative one is a status to refuse with. */
function writerWith(...latenciesMs) {
  let now = 0;
  const timeouts = [];
  const warn = vi.fn();
  async function patch(_path, _type, _body, { timeoutMs }) {
    const latencyMs = latenciesMs.shift();
    timeouts.push(timeoutMs);
    now += Math.max(0, Math.min(latencyMs, timeoutMs));
    if (latencyMs > timeoutMs) throw new TimeoutError(timeoutMs);
    if (latencyMs < 0) throw new ApiError(-latencyMs, 'failed calling webhook "guard"');
    return stored;
  }
  const leader = { mayWrite: () => true, clock: { elapsed: () => now }, log: { warn } };
  const writer = new NodeWriter(
    { patch, get: async () => stored },
    { get: () => stored, refresh: vi.fn() },
    leader,
  );
  const report = vi.fn();
  return {
    writer,
    timeouts,
    report,
    warn,
    wait: (ms) => (now += ms),
    write: (cause = String(timeouts.length)) =>
      writer.patch(stored, { what: 'mark', cause, patch: {}, report }).catch(() => false),
  };
}

test('waits longer while the API server is slow, and only then', async () => {
  const { timeouts, write } = writerWith(5000, 5000, 10, 10);
  const outcomes = [await write(), await write(), await write(), await write()];
  expect(outcomes.map(({ is }) => is)).toEqual([undefined, 'written', 'written', 'written']);
  expect(timeouts).toEqual([3000, 9000, 12_000, 3000]);
});

test('reports a patch whose answer was lost at the next reconcile, once', async () => {
  const { writer, report, write } = writerWith(Infinity);
  await write();
  expect(report).not.toHaveBeenCalled();
  writer.current('a');
  writer.current('a');
  expect(report.mock.calls).toEqual([[stored]]);
});

test.each([
  ['is undone', 0],
  ['is refused', -403],
  ['is refused as a conflict', -409],
  ['meets a webhook that is down', -500],
])(
  'backs off from a write that %s, with one warning, until its cause is new',
  async (_, latency) => {
    const { write, wait, timeouts, warn } = writerWith(...Array(1000).fill(latency));
    for (let tick = 0; tick < 1000; tick++) await write('same').then(() => wait(10));
    expect([timeouts.length, warn.mock.calls.length]).toEqual([6, 1]);
    await write('new');
    expect(timeouts).toHaveLength(7);
  },
);
