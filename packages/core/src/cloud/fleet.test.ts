import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../test/context.ts';
import { Metrics } from '../runtime/metrics.ts';
import { Poller } from '../runtime/poller.ts';
import { sleep } from '../util/clock.ts';
import { Fleet } from './fleet.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const source = { name: 'cloud', kinds: ['termination'], intervalMs: 10_000, timeoutMs: 60_000 };
const stopped = { kind: 'termination', id: 'stopped' };

/** A cloud that takes half a second to tell what it knew when it was asked. */
function start(options) {
  const context = testContext();
  const [known, posts, questions, listeners] = [new Map(), [], [], []];
  const poller = new Poller(new Metrics());
  const cluster = {
    machine: (id) => ({ id, notices: [] }),
    machines: () => [],
    onChange: (listener) => listeners.push(listener),
    post: (_, id, notices) => posts.push([id, notices]),
    poll: (polled, onAnswer) => poller.run(polled, onAnswer, context),
  };
  const read = async (question, signal) => {
    const answer = new Map(known);
    questions.push(question);
    await sleep(context.clock, 500, signal);
    return answer;
  };
  const fleet = new Fleet({ source, read, ...options }, cluster, context);
  const register = (id) => listeners.forEach((listener) => listener(id, true));
  return { fleet, known, posts, questions, register };
}

it('gives a new Node nothing from a question that is older, and asks again', async () => {
  const { fleet, known, posts, questions, register } = start({ coversAll: true });
  known.set('a', [stopped]);
  void fleet.run();
  await vi.advanceTimersByTimeAsync(100);
  known.set('a', []);
  register('a');
  await vi.advanceTimersByTimeAsync(1500);
  expect(posts).toEqual([['a', []]]);
  expect([...questions[1].registered]).toEqual(['a']);
});

it('does not lose a machine that it was told to ask about to that race', async () => {
  const { fleet, known, posts, questions, register } = start();
  known.set('a', [stopped]);
  fleet.ask('a');
  void fleet.run();
  await vi.advanceTimersByTimeAsync(100);
  register('a');
  await vi.advanceTimersByTimeAsync(1500);
  expect(questions.map(({ ids }) => ids)).toEqual([['a'], ['a']]);
  expect(posts).toEqual([['a', [stopped]]]);
});

it('asks at most once a second, however many hints come', async () => {
  const { fleet, questions } = start();
  void fleet.run();
  for (let count = 0; count < 100; count++) {
    fleet.confirm({ id: `machine-${count}`, at: Date.now() });
    await vi.advanceTimersByTimeAsync(50);
  }
  expect(questions).toHaveLength(6);
});
