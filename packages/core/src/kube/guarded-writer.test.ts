import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { ApiError } from './api-error.ts';
import { GuardedWriter } from './guarded-writer.ts';
import { coreResource, metadataSchema } from './resource.ts';

const at = (resourceVersion, uid = 'first') => ({ metadata: { name: 'a', uid, resourceVersion } });
const failing = (status, said = 'no') => vi.fn(() => Promise.reject(new ApiError(status, said)));

function setUp({ get = async () => at('1'), send = vi.fn(async () => at('2')) } = {}) {
  let now = 0;
  const leader = { clock: { elapsed: () => now }, mayWrite: vi.fn(() => true) };
  const writer = new GuardedWriter(leader);
  const cache = { refresh: vi.fn() };
  const schema = z.object({ metadata: metadataSchema });
  const store = { client: { get }, resource: coreResource('things'), schema, cache };
  const onContested = vi.fn();
  const write = (cause = 'same', seen = at('1').metadata) =>
    writer.write(store, seen, { what: 'status', cause, send, onContested });
  /** Asks for a write every 50 ms, for 20 s. Gives how many were sent, and how many warnings. */
  async function keepWriting(causeAt = () => 'same') {
    for (let tick = 0; tick < 400; tick++, now += 50) await write(causeAt(tick)).catch(() => false);
    return [send.mock.calls.length, onContested.mock.calls.length];
  }
  return { write, keepWriting, cache, leader, send, wait: (ms) => (now += ms) };
}

test('backs off from a write that keeps being undone, and tells of it once', async () => {
  expect(await setUp().keepWriting()).toEqual([6, 1]);
});

test('holds up no write of something new', async () => {
  expect(await setUp().keepWriting(String)).toEqual([400, 0]);
});

test('starts afresh with a new object of the name, or once the write has held', async () => {
  const { write, keepWriting, wait } = setUp();
  await keepWriting();
  expect(await write()).toEqual({ is: 'deferred', waitMs: 11_050 });
  wait(600_000);
  expect([(await write()).is, (await write()).is]).toEqual(['written', 'written']);
  expect(await write('same', at('1', 'second').metadata)).toMatchObject({ is: 'written' });
});

test.for([[403], [404], [409], [422], [500, 'failed calling webhook "guard"']])(
  'backs off from a refusal with %i, and blames no other writer',
  async ([status, said]) => {
    expect(await setUp({ send: failing(status, said) }).keepWriting()).toEqual([6, 0]);
  },
);

test('leaves an outage to its caller', async () => {
  const { write, keepWriting } = setUp({ send: failing(503) });
  expect(await keepWriting()).toEqual([400, 0]);
  await expect(write()).rejects.toThrow('503');
});

test.for([[409], [422, 'metadata.uid: field is immutable']])(
  'answers a %i with the latest object',
  async ([status, said]) => {
    const { write, cache } = setUp({ send: failing(status, said), get: async () => at('7') });
    expect(await write()).toEqual({ is: 'outdated', latest: at('7') });
    expect(cache.refresh.mock.calls).toEqual([[at('7')]]);
  },
);

test('slows down on an object that never holds still', async () => {
  const { keepWriting } = setUp({ send: failing(409), get: async () => at('7') });
  expect(await keepWriting()).toEqual([8, 0]);
});

test('tells an object that is gone from one that may not be created', async () => {
  const { write } = setUp({ send: failing(404), get: failing(404) });
  expect(await write()).toEqual({ is: 'gone' });
  expect(await write('new', { name: 'a' })).toMatchObject({ is: 'refused' });
});

test('sends nothing once the Lease has run out', async () => {
  const { write, leader, send } = setUp();
  leader.mayWrite.mockReturnValue(false);
  await expect(write()).rejects.toThrow('Lease');
  expect(send).not.toHaveBeenCalled();
});
