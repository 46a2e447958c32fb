import { expect, it } from 'vitest';
import { playSchedule } from '../../../test/simulation/schedule.ts';

// `npm run soak` plays many more. This tells the story of one:
// npm run soak -- --seed N --schedules 1 --faults 0 --minutes 0
it.each([0, 160, 320])(
  'no fault changes the phase or the evictions, from seed %i',
  async (first) => {
    const broken = [];
    for (let seed = first; seed < first + 160; seed += 10) {
      broken.push(...(await playSchedule(seed)).broken);
    }
    expect(broken).toEqual([]);
  },
);

it.each([
  ['a read that a frozen coordinator gets late confirms nothing', 23835],
  ['an eviction counts though its notice is withdrawn before the watch shows it', 96823],
])('%s', async (_, seed) => {
  expect((await playSchedule(seed)).broken).toEqual([]);
});
