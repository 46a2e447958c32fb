import { expect, it } from 'vitest';
import { GroupHooks } from './group-hooks.ts';

const { signal } = new AbortController();
const hook = { name: 'drain', transition: 'termination' };
const flags = { lifecycleHooks: ['drain'], launchHooks: [], pollInterval: 10_000 };

/** Surveys a group every ten seconds for an hour, and gives the seconds at which AWS was asked. */
async function survey(failsUntil) {
  let second = 0;
  const [askedAt, warnings] = [[], []];
  async function hooksOf() {
    askedAt.push(second);
    if (second < failsUntil) throw new Error('AccessDenied');
    return [hook];
  }
  const log = { warn: (_, message) => warnings.push(message) };
  const hooks = new GroupHooks({ hooksOf }, flags, {
    clock: { elapsed: () => second * 1000 },
    log,
  });
  for (; second < 3600; second += 10) await hooks.readAhead(['spot'], signal);
  return { askedAt, warnings };
}

it("reads a group's hooks ahead twice an hour", async () => {
  expect(await survey(0)).toEqual({ askedAt: [0, 1800], warnings: [] });
});

it('asks ever more rarely for hooks that cannot be read, and says so once', async () => {
  expect(await survey(Infinity)).toEqual({
    askedAt: [0, 10, 30, 70, 150, 310, 630, 1270, 2550],
    warnings: ['Cannot read the hooks of spot: AccessDenied'],
  });
});

it('has them soon after a short failure', async () => {
  expect((await survey(20)).askedAt).toEqual([0, 10, 30, 1830]);
});
