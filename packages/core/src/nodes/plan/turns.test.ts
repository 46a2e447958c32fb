import { describe, expect, it } from 'vitest';
import { epoch, minutes } from '../../../test/notices.ts';
import { weeklyWindow } from '../../util/weekly-window.ts';
import { nodeSchema } from '../model/node.ts';
import { drainOf } from './drain.ts';
import { planTurns } from './turns.ts';

const hours = (count) => minutes(60 * count);

/** A Node with a reboot so many hours after noon on a Tuesday, and the usual lead. */
function waiter(name, inHours, { labels, graceSeconds = 30, ready = 'True' } = {}) {
  const node = nodeSchema.parse({
    metadata: { name, uid: name, resourceVersion: '1', labels },
    status: { conditions: [{ type: 'Ready', status: ready }] },
  });
  const deadline = epoch + hours(inHours);
  const times = { deadline, actionAt: deadline - hours(1), since: epoch - minutes(1) };
  const notice = { owner: 'cloud', id: 'reboot', kind: 'maintenance', action: 'drain', ...times };
  return { drain: drainOf(node, [notice], epoch), left: [{ graceSeconds }] };
}
const many = (count, inHours) => Array.from({ length: count }, (_, n) => waiter(`n${n}`, inHours));

function granted(
  waiting,
  { window = [], nodeCount = 100, holders = [], ...limits } = {},
  now = epoch,
) {
  const settings = { maxDraining: { count: 1 }, maxDrainingPer: [], ...limits, window };
  const turns = planTurns({ waiting, holders, nodeCount }, settings, now);
  return [...turns].flatMap(([name, turn]) => (turn.is === 'granted' ? name : []));
}

/** In hours from noon, to ten minutes. */
function firstTurn(waiting, ...windows) {
  const window = windows.map((text) => weeklyWindow.parse(text));
  let after = 0;
  while (after < hours(200) && granted(waiting, { window }, epoch + after).length === 0)
    after += minutes(10);
  return after / hours(1);
}

describe('turns', () => {
  it.each([
    [{ count: 3 }, 5, 3],
    [{ percent: 10 }, 5, 1],
    [{ percent: 10 }, 29, 2],
  ])('under %j of %i nodes are %i', (maxDraining, nodeCount, count) => {
    expect(granted(many(5, 0.5), { maxDraining, nodeCount })).toHaveLength(count);
  });

  it('go to the earliest deadline, and to no node that is dead', () => {
    const waiting = [
      waiter('late', 0.9),
      waiter('dead', 0.3, { ready: 'Unknown' }),
      waiter('soon', 0.5),
    ];
    expect(granted(waiting)).toEqual(['soon']);
  });

  it('keep to the limit for each value of a label, with those that are running', () => {
    const inZone = (name) => waiter(name, 0.5, { labels: { zone: name[0] } });
    const waiting = [...['x1', 'y1', 'y2'].map(inZone), waiter('none', 0.6)];
    const limits = { maxDraining: { count: 9 }, maxDrainingPer: [{ label: 'zone', count: 1 }] };
    expect(granted(waiting, { ...limits, holders: [inZone('x0').drain.node] })).toEqual([
      'y1',
      'none',
    ]);
  });
});

describe('the first turn comes', () => {
  const nightly = 'Mon-Fri 01:00-05:00 Europe/Berlin';
  it.each([
    ['by the lead', many(1, 10), [], 9],
    ['earlier for a long grace period', [waiter('a', 10, { graceSeconds: 7200 })], [], 8],
    ['earlier for a long queue', many(52, 10), [], 7],
    ['in the last window before the deadline', many(1, 50), [nightly], 36],
    ['before the weekend for a Sunday', many(1, 120), [nightly], 60],
    ['in a window that crosses midnight', many(1, 20), ['Tue 23:00-02:00 UTC'], 11],
    [
      'a window earlier for a queue that one does not hold',
      many(12, 50),
      ['Mon-Fri 01:00-01:30 UTC'],
      13,
    ],
    ['by the lead if no window leaves time', many(1, 10), [nightly], 9],
  ])('%s', (_, waiting, windows, inHours) => {
    expect(firstTurn(waiting, ...windows)).toBe(inHours);
  });
});
