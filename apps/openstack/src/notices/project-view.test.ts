import { setImmediate as settle } from 'node:timers/promises';
import { RemoteClock } from '@bellwether/core/provider';
import { expect, test, vi } from 'vitest';
import { ProjectView } from './project-view.ts';

const intervalMs = 5000;
const pageSize = 100;

/** A project of servers `s0`, `s1`, …, all with a Node, on a clock that only polls and waits move. */
function watching(size, { aheadMs = 0 } = {}) {
  let [time, timers] = [1e12, []];
  const local = {
    now: () => time,
    elapsed: () => time - 1e12 + 1,
    after(ms, run) {
      const timer = { at: time + ms, run };
      timers.push(timer);
      return () => (timers = timers.filter((other) => other !== timer));
    },
  };
  async function pass(ms) {
    for (const end = time + ms; time < end;) {
      await settle();
      time += 250;
      const due = timers.filter(({ at }) => at <= time);
      timers = timers.filter(({ at }) => at > time);
      for (const { run } of due) run();
    }
    await settle();
  }

  const servers = new Map();
  const set = (id, status, updatedAt = time + aheadMs) =>
    servers.set(id, { id, status, updatedAt });
  for (let n = 0; n < size; n++) set(`s${n}`, 'ACTIVE', 0);
  const wanted = new Set(servers.keys());
  const [calls, known, told] = [[], new Map(), []];
  const clock = new RemoteClock(local);
  const nova = {
    clock,
    get: vi.fn(async (id) => servers.get(id)),
    /** May throw, and gives the time that the reply takes. */
    behave: () => 0,
    async page(query, marker = '0') {
      const since = query[0] && Date.parse(query[0][1]);
      const [pagesRead, sentAt] = [Number(marker), local.elapsed()];
      const call = since ? 'changes' : `page ${pagesRead}`;
      calls.push(call);
      const all = [...servers.values()].filter(({ status, updatedAt }) =>
        since ? updatedAt >= since : status !== 'DELETED',
      );
      const tookMs = nova.behave(call);
      if (tookMs) await new Promise((resolve) => local.after(tookMs, resolve));
      clock.onReply(new Date(time + aheadMs).toUTCString(), sentAt);
      const end = (pagesRead + 1) * pageSize;
      const next = end < all.length ? String(pagesRead + 1) : undefined;
      return { items: all.slice(end - pageSize, end), next };
    },
  };
  const { signal } = new AbortController();
  const log = { warn: vi.fn() };
  const view = new ProjectView(nova, intervalMs, { clock: local, log, signal });
  function tell(states) {
    for (const { id, status } of states) {
      known.set(id, status);
      if (status !== 'ACTIVE') told.push(`${id} ${status}`);
    }
  }

  let polling;
  async function polls(count = 1) {
    for (let n = 0; n < count; n++) {
      polling ??= view
        .poll({ wanted, signal, tell })
        .then(tell, () => told.push('error'))
        .finally(() => (polling = undefined));
      await pass(intervalMs);
    }
  }
  return { view, nova, servers, set, polls, calls, known, told, log, now: () => time };
}

test('a small project is listed by every poll', async () => {
  const { polls, calls } = watching(100);
  await polls(3);
  expect(calls).toEqual(['page 0', 'page 0', 'page 0']);
});

test.each([0, 3_600_000, -3_600_000])(
  "a large one costs one call a poll, and misses nothing when Nova's clock is %i ms ahead",
  async (aheadMs) => {
    const { polls, calls, set, known, now } = watching(2000, { aheadMs });
    await polls();
    calls.length = 0;
    set('s1', 'SHUTOFF');
    set('s2', 'DELETED');
    await polls(5);
    set('s3', 'SHELVED', now() + aheadMs - 50_000);
    await polls();
    expect(['s1', 's2', 's3'].map((id) => known.get(id))).toEqual([
      'SHUTOFF',
      'DELETED',
      'SHELVED',
    ]);
    expect(calls).toEqual(Array(6).fill('changes'));
  },
);

test('changes during an outage are found after it', async () => {
  const { polls, nova, set, known } = watching(10_000);
  await polls();
  nova.behave = () => expect.unreachable();
  set('s1', 'SHUTOFF');
  await polls(50);
  nova.behave = () => 0;
  await polls();
  expect(known.get('s1')).toBe('SHUTOFF');
});

test('the next whole list finds what the changes miss', async () => {
  const { polls, set, servers, known } = watching(1000);
  await polls();
  set('s1', 'SHUTOFF', 0);
  servers.delete('s2');
  await polls(12);
  expect([known.get('s1'), known.get('s2')]).toEqual(['SHUTOFF', 'DELETED']);
});

test('no 404 counts after a list of strangers, though the changes told of one first', async () => {
  const { polls, set, servers, told, nova } = watching(1000);
  await polls();
  servers.clear();
  set('stranger', 'ACTIVE');
  await polls(30);
  expect(told).toEqual([]);
  expect(nova.get).not.toHaveBeenCalled();
});

test('20 pages of 7 s count as they come, and changes are read meanwhile', async () => {
  const { polls, nova, set, known, told, view } = watching(2000);
  nova.behave = () => 7000;
  set('s0', 'SHUTOFF', 0);
  set('s1998', 'SHUTOFF', 0);
  await polls(2);
  expect(known.get('s0')).toBe('SHUTOFF');
  set('s1999', 'DELETED');
  await polls(4);
  expect([known.get('s1999'), view.hasListed]).toEqual(['DELETED', false]);
  await polls(24);
  expect([known.get('s1998'), view.hasListed]).toEqual(['SHUTOFF', true]);
  expect(told).not.toContain('error');
});

test('a list goes on from the page that failed, and backs off from one that always does', async () => {
  const { polls, nova, calls, view, log } = watching(300);
  nova.behave = (call) => (call === 'page 2' ? expect.unreachable() : 0);
  await polls(2);
  nova.behave = () => 0;
  await polls(2);
  expect(calls.filter((call) => call !== 'changes').join()).toBe('page 0,page 1,page 2,page 2');
  expect(view.hasListed).toBe(true);

  nova.behave = (call) => (call === 'page 2' ? expect.unreachable() : 0);
  calls.length = 0;
  await polls(100);
  expect(calls.filter((call) => call === 'page 2').length).toBeLessThan(8);
  expect(log.warn).toHaveBeenCalledTimes(2);
});

test('a slow page does not undo a later change', async () => {
  const { polls, nova, set, told, known } = watching(1000);
  set('s1', 'SHUTOFF', 0);
  await polls(10);
  nova.behave = (call) => (call === 'page 0' ? 20_000 : 0);
  await polls();
  set('s1', 'ACTIVE');
  await polls();
  told.length = 0;
  await polls(5);
  expect([known.get('s1'), told]).toEqual(['ACTIVE', []]);
});

test.each([
  ['is remembered', 1],
  ['is on its way', 11],
])('a Node that registers gets no notice from an answer that %s', async (_, before) => {
  const { polls, nova, set, told, known, view } = watching(1000);
  set('s1', 'SHUTOFF', 0);
  set('s2', 'SHUTOFF', 0);
  await polls();
  nova.behave = (call) => (call === 'page 0' ? 20_000 : 0);
  await polls(before - 1);
  // The changes do not show this start.
  set('s1', 'ACTIVE', 0);
  for (const id of ['s1', 's2']) view.noteRegistered(id);
  told.length = 0;
  await polls(20);
  expect(new Set(told)).toEqual(new Set(['s2 SHUTOFF']));
  expect(known.get('s1')).toBe('ACTIVE');
});
