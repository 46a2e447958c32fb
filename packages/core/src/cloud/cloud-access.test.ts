import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { hang, toyAccess, ToyError } from '../../test/toy-provider.ts';
import { pending, throttled, unauthenticated, unauthorized } from '../status/finding.ts';
import { TimeoutError } from '../util/timeout.ts';
import { PausedError } from './limiter.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const credentials = { user: 'a', password: 'correct-horse' };
const caught = (promise) => promise.catch((error) => error);
const refuse = (finding) => () => Promise.reject(new ToyError(finding));

function setUp(flags) {
  const parts = toyAccess(flags);
  const { access, context, metrics } = parts;
  const call = (request, { account = 'a', signal = context.signal, urgent = false } = {}) =>
    access.callsTo(account, { signal, urgent })('read', request);
  async function counts() {
    const { values } = await metrics.registry.getSingleMetric('bellwether_cloud_calls_total').get();
    return Object.fromEntries(
      values.map(({ labels, value }) => [`${labels.operation} ${labels.result}`, value]),
    );
  }
  return { ...parts, call, counts };
}

describe('a call', () => {
  it("waits for its own account's limiter, where urgent calls go first", async () => {
    const { call } = setUp({ cloudQps: 1 });
    const sent = [];
    const send = (name, options) => call(async () => sent.push(name), options);
    void send('first');
    void send('routine');
    void send('urgent', { urgent: true });
    void send('other account', { account: 'b' });
    await vi.advanceTimersByTimeAsync(999);
    expect(sent).toEqual(['first', 'other account']);
    await vi.advanceTimersByTimeAsync(1001);
    expect(sent.slice(2)).toEqual(['urgent', 'routine']);
  });

  it('is aborted after --cloud-timeout', async () => {
    const { call, counts } = setUp();
    const request = vi.fn(hang);
    const outcome = caught(call(request));
    await vi.advanceTimersByTimeAsync(9999);
    const [signal] = request.mock.lastCall;
    expect(signal.aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(1);
    expect(signal.aborted).toBe(true);
    expect(await outcome).toBeInstanceOf(TimeoutError);
    expect(await counts()).toEqual({ 'read unreachable': 1 });
  });

  it('pauses its account alone for a Retry-After, which a sweep does not lift', async () => {
    const { call, access, context } = setUp();
    await caught(call(refuse(throttled(120_000))));
    await vi.advanceTimersByTimeAsync(90_000);
    await access.open(credentials, {}, context.signal);

    const request = vi.fn(async () => 'answer');
    const error = await caught(call(request));
    expect(error).toBeInstanceOf(PausedError);
    expect(access.explain(error, [])).toEqual(throttled(30_000));
    expect(request).not.toHaveBeenCalled();
    expect(await call(request, { account: 'b' })).toBe('answer');
    await vi.advanceTimersByTimeAsync(30_000);
    expect(await call(request)).toBe('answer');
  });

  it.each([
    ['an answer', async () => 1, 'ok'],
    ['a resource that is absent', refuse(pending('NetworkNotFound', 'absent')), 'ok'],
    ['a refusal', refuse(unauthorized('no')), 'refused'],
    ['throttling', refuse(throttled()), 'throttled'],
    ['an unknown error', () => Promise.reject(new Error('odd')), 'unreachable'],
  ])('counts %s', async (_, request, result) => {
    const { call, counts } = setUp();
    await caught(call(request));
    expect(await counts()).toEqual({ [`read ${result}`]: 1 });
  });

  it('is not counted if the caller cancels it', async () => {
    const { call, counts } = setUp();
    const caller = new AbortController();
    const outcome = caught(call(hang, { signal: caller.signal }));
    await vi.advanceTimersByTimeAsync(1);
    caller.abort();
    expect(await outcome).toBe(caller.signal.reason);
    expect(await counts()).toEqual({});
  });
});

describe('a sign-in', () => {
  it('goes on for the others when one caller cancels', async () => {
    const { access, provider, context, counts } = setUp();
    provider.signIn.mockImplementation(
      () => new Promise((resolve) => setTimeout(resolve, 1000, { session: 'slow' })),
    );
    const caller = new AbortController();
    const cancelled = caught(access.open(credentials, {}, caller.signal));
    const waiting = access.open(credentials, {}, context.signal);
    caller.abort();
    expect(await cancelled).toBe(caller.signal.reason);
    await vi.advanceTimersByTimeAsync(1000);
    expect((await waiting).session).toBe('slow');
    expect(await counts()).toEqual({ 'signIn ok': 1 });
  });

  it.each([
    ['is rejected', refuse(unauthenticated('no')), 'Unauthenticated'],
    ['hangs', hang, 'CloudUnreachable'],
  ])('that %s ends in a finding', async (_, signIn, reason) => {
    const { access, provider, context } = setUp();
    provider.signIn.mockImplementation(signIn);
    const outcome = caught(access.open(credentials, {}, context.signal));
    await vi.advanceTimersByTimeAsync(10_000);
    expect((await outcome).finding.reason).toBe(reason);
  });
});

describe('work in a session', () => {
  const refusedIn = (...sessions) =>
    vi.fn(async ({ session }) =>
      sessions.includes(session) ? refuse(unauthorized('no to correct-horse'))() : session,
    );

  it('is done once more in a fresh one after a refusal', async () => {
    const { access, context } = setUp();
    expect(await access.inSession(credentials, context, refusedIn(1))).toBe(2);
  });

  it("fails after that, with the cloud's error as its cause and no secret", async () => {
    const { access, context } = setUp();
    const work = refusedIn(1, 2, 3);
    const error = await caught(access.inSession(credentials, context, work));
    expect(error).toMatchObject({ message: 'No to <redacted>.', cause: expect.any(ToyError) });
    expect(work).toHaveBeenCalledTimes(2);
  });

  it.each([
    ['an outage', throttled(), {}],
    ['a refusal that is settled', unauthorized('no'), { isSettled: () => true }],
  ])('is not done again after %s', async (_, finding, use) => {
    const { access, context } = setUp();
    const work = vi.fn(refuse(finding));
    const error = await caught(access.inSession(credentials, { ...context, ...use }, work));
    expect(error.finding.reason).toBe(finding.reason);
    expect(work).toHaveBeenCalledOnce();
  });
});

describe('a batch', () => {
  it('is shared within one session and account, and outlives a caller that cancels', async () => {
    const { access, context } = setUp();
    const open = (user) => access.open({ ...credentials, user }, {}, context.signal);
    const [mine, theirs] = [await open('a'), await open('b')];
    const fetched = [];
    const batch = {
      maxIds: 10,
      fetch: (ids, { session, call }) =>
        call('list', async () => {
          fetched.push([session, ...ids]);
          return new Map(ids.map((id) => [id, 'up']));
        }),
    };
    const ask = (id, opened, account, signal = context.signal) =>
      access.togetherIn({ opened, account }, { signal, freshSince: Infinity })(batch, [id]);

    const caller = new AbortController();
    const cancelled = caught(ask('s-1', mine, 'a', caller.signal));
    const answers = [ask('s-2', mine, 'a'), ask('s-3', mine, 'b'), ask('s-4', theirs, 'a')];
    caller.abort();
    await vi.advanceTimersByTimeAsync(1000);
    expect(await cancelled).toBe(caller.signal.reason);
    expect(await answers[0]).toEqual(new Map([['s-2', 'up']]));
    expect(fetched).toEqual([
      [1, 's-1', 's-2'],
      [1, 's-3'],
      [2, 's-4'],
    ]);
  });
});

describe('explain', () => {
  it('names the code of a failed connection, however it is wrapped', () => {
    const cause = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
    expect(setUp().access.explain(new Error('fetch failed', { cause }), [])).toMatchObject({
      outcome: 'unreachable',
      message: 'the connection failed (ECONNREFUSED)',
    });
  });

  it("keeps an unknown error's text for the log, without secrets, even if classify throws", () => {
    const { access, provider, context } = setUp();
    provider.classify.mockImplementation((error) => error.response.status);
    expect(
      access.explain(new Error('odd reply to correct-horse'), ['correct-horse']),
    ).toMatchObject({
      outcome: 'unreachable',
      message: "the cloud's answer was not understood",
    });
    expect(context.logs[0].msg).toContain('odd reply');
    expect(context.logs[0].msg).not.toContain('correct-horse');
  });
});
