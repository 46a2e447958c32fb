import { systemClock, withTimeout } from '@bellwether/core/provider';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startMetadataSimulator } from '../../simulator/metadata/server.ts';
import { noticeSources, scheduledEventsSource } from './sources.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ok = (body) => ({ status: 200, body: JSON.stringify(body) });
const quiet = ok({ Events: [] });
const preempted = ok({
  Events: [{ EventId: 'E1', EventType: 'Preempt', EventStatus: 'Started', Resources: ['pool_3'] }],
});
const hang = () => new Promise(() => undefined);
const after = (ms, reply) => new Promise((resolve) => setTimeout(resolve, ms, reply));
const notice = [{ id: 'E1', kind: 'termination' }];

/** The source on a scripted transport, so that its waits can be timed. test/ uses the wire. */
function setUp(events) {
  const service = { instance: () => ok({ compute: { name: 'pool_3' } }), events, asked: [] };
  const request = async ({ path, signal }) => {
    if (path.startsWith('/metadata/instance')) return service.instance();
    const version = path.split('=')[1];
    service.asked.push({ version, signal });
    return service.events(version);
  };
  const { signal } = new AbortController();
  const context = { clock: systemClock, log: { info: vi.fn() }, signal };
  const source = scheduledEventsSource({ request }, { pollInterval: 1000 }, context);
  const poll = () =>
    withTimeout({ ...context, timeoutMs: source.timeoutMs }, (limit) => source.poll(limit));

  /** Polls until one is answered, and gives the answer and how many seconds that took. */
  async function nextAnswer() {
    const start = Date.now();
    let result;
    const again = () =>
      poll().then(
        (notices) => (result = { notices, seconds: (Date.now() - start) / 1000 }),
        () => setTimeout(again),
      );
    void again();
    while (!result && Date.now() - start < 600_000) await vi.advanceTimersByTimeAsync(500);
    return result;
  }
  const open = () => service.asked.filter((asked) => !asked.signal.aborted);
  return { service, source, poll, nextAnswer, open };
}

test('takes a first answer that needs 90 s', async () => {
  const { nextAnswer } = setUp(() => after(90_000, quiet));
  expect(await nextAnswer()).toEqual({ notices: [], seconds: 90 });
});

test('gives up on a first answer after 130 s, and is as patient with the next', async () => {
  const { service, nextAnswer } = setUp(hang);
  setTimeout(() => (service.events = () => after(119_000, preempted)), 129_000);
  const { notices, seconds } = await nextAnswer();
  expect(service.asked[0].signal.aborted).toBe(true);
  expect(notices).toMatchObject(notice);
  expect(seconds).toBeCloseTo(249, 0);
});

test('keeps at most two requests open while nothing is answered', async () => {
  const { nextAnswer, open } = setUp(hang);
  expect(await nextAnswer()).toBeUndefined();
  expect(open().length).toBeLessThanOrEqual(2);
});

test.for([0, 3])('a lost request after %i answers blinds it for only 5 s', async (answers) => {
  const { service, poll, nextAnswer } = setUp(() => quiet);
  for (let count = 0; count < answers; count++) await poll();
  service.events = hang;
  setTimeout(() => (service.events = () => preempted), 100);
  expect(await nextAnswer()).toMatchObject({ notices: notice, seconds: expect.closeTo(5, 0) });
});

test('a late all-clear does not overtake a newer notice', async () => {
  const { service, nextAnswer } = setUp(() => after(8000, quiet));
  setTimeout(() => (service.events = () => after(2000, preempted)), 100);
  expect((await nextAnswer()).notices).toMatchObject(notice);
  expect((await nextAnswer()).notices).toMatchObject(notice);
});

test.for([
  [{ status: 410, body: '' }, 'being updated'],
  [{ status: 429, body: '' }, '5 requests a second'],
  [{ status: 500, body: quiet.body }, 'HTTP 500'],
  [{ status: 404, body: '' }, 'HTTP 404'],
  [{ status: 200, body: '' }, 'an empty answer'],
  [ok({}), 'no list'],
  [ok({ Events: [null] }), "can't be read"],
])('%j is an error, and costs nothing after it', async ([reply, message]) => {
  const { service, poll } = setUp(() => reply);
  await expect(poll()).rejects.toThrow(message);
  service.events = () => preempted;
  expect(await poll()).toMatchObject(notice);
  expect(service.asked.at(-1).version).toBe('2024-07-09');
});

test.for([400, 404])('falls back within a poll on %i, and tries again hourly', async (status) => {
  const { service, poll } = setUp((version) =>
    version === '2020-07-01' ? preempted : { status, body: '' },
  );
  expect(await poll()).toMatchObject(notice);
  await poll();
  await vi.advanceTimersByTimeAsync(3_600_000);
  service.events = () => quiet;
  await poll();
  await poll();
  const years = service.asked.map(({ version }) => version.slice(0, 4));
  expect(years).toEqual(['2024', '2020', '2020', '2024', '2024']);
});

test("says nothing until it knows the VM's name, and then remembers it", async () => {
  const { service, poll } = setUp(() => preempted);
  const { instance } = service;
  service.instance = () => ok({ compute: { name: '' } });
  await expect(poll()).rejects.toThrow("this VM's name");
  service.instance = instance;
  await poll();
  service.instance = hang;
  expect(await poll()).toMatchObject(notice);
});

test('a refused acknowledgement throws, so that it is sent again', async () => {
  const { source } = setUp(() => ({ status: 429, body: '' }));
  await expect(source.acknowledge({ id: 'E1' })).rejects.toThrow(/event E1.*429/);
});

test("with the action drain, a user's restart is started over the wire, with no flag", async () => {
  vi.useRealTimers();
  const simulator = await startMetadataSimulator();
  onTestFinished(simulator.close);
  simulator.schedule('Reboot', { id: 'own', source: 'User' });
  simulator.schedule('Reboot', { id: 'shared', source: 'User', resources: ['pool_3', 'pool_4'] });
  simulator.schedule('Reboot', { id: 'platform' });
  const { signal } = new AbortController();
  const [source] = noticeSources(
    { metadataUrl: simulator.url, action: 'drain', onMaintenance: 'drain', acknowledge: false },
    { clock: systemClock, log: { info: vi.fn() }, signal },
  );

  const notices = await source.poll(signal);
  expect(notices).toMatchObject([
    { id: 'own', isRequested: true, acknowledgeable: true },
    { id: 'shared', isRequested: false, acknowledgeable: false },
    { id: 'platform', isRequested: false, acknowledgeable: false },
  ]);
  await source.acknowledge(notices[0], signal);
  expect(simulator.acknowledged).toEqual(['own']);
  const [started] = await source.poll(signal);
  expect(started).toMatchObject({ underWay: true, isRequested: true, acknowledgeable: false });
});
