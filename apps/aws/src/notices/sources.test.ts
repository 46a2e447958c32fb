import { systemClock } from '@bellwether/core/provider';
import { describe, expect, test } from 'vitest';
import { autoScalingSource } from './auto-scaling.ts';
import { metadataUrlFrom, metadataUrls } from './flags.ts';
import { maintenanceSource } from './maintenance.ts';
import { rebalanceSource } from './rebalance.ts';
import { noticeSources } from './sources.ts';

const poll = (makeSource, body) =>
  makeSource({ read: async () => body }, 250).poll(new AbortController().signal);

describe.for([
  ['auto scaling', autoScalingSource],
  ['rebalance', rebalanceSource],
  ['maintenance', maintenanceSource],
])('%s', ([, source]) => {
  test('absent is an all-clear', async () => {
    expect(await poll(source, undefined)).toEqual([]);
  });

  test.for(['', '{}', 'null', '<html>', 'constructor', '[7]'])('%j is an error', async (body) => {
    await expect(poll(source, body)).rejects.toThrow(/holds no|can't be read/);
  });
});

test.for(['Terminated', 'Warmed:Terminated', 'Warmed:Stopped', 'Warmed:Hibernated\n'])(
  'the target state %j is a termination',
  async (state) => {
    expect(await poll(autoScalingSource, state)).toMatchObject([
      { kind: 'termination', mayGetDeadline: true },
    ]);
  },
);

test.for(['InService', 'Standby', 'Detached', 'Warmed:Running'])(
  'the target state %s is an all-clear',
  async (state) => {
    expect(await poll(autoScalingSource, state)).toEqual([]);
  },
);

test('an instance that returns to a running warm pool has a notice until it serves again', async () => {
  const states = ['InService', 'Warmed:Running', 'InService'];
  const source = autoScalingSource({ read: async () => states.shift() }, 250);
  const answers = [await source.poll(), await source.poll(), await source.poll()];
  expect(answers).toMatchObject([[], [{ kind: 'termination' }], []]);
});

test('a parked instance keeps its notice when its agent restarts', async () => {
  const source = autoScalingSource({ read: async () => 'Warmed:Running' }, 250);
  const id = 'auto-scaling-Warmed:Running';
  expect(await source.poll(undefined, [id])).toMatchObject([{ id }]);
});

test.for(['2026-01-02T15:04:05Z', 'lately'])('a rebalance of %s has no deadline', async (time) => {
  const [notice] = await poll(rebalanceSource, JSON.stringify({ noticeTime: time }));
  expect([notice.kind, notice.deadline]).toEqual(['rebalance', undefined]);
});

describe('scheduled events', () => {
  const retirement = {
    Code: 'instance-retirement',
    State: 'active',
    EventId: 'e-1',
    NotBefore: '2 Jan 2026 15:04:05 GMT',
  };
  const read = (...events) => poll(maintenanceSource, JSON.stringify(events));

  test('a retirement is maintenance, and finished events are nothing', async () => {
    const over = ['completed', 'canceled'].map((State) => ({ ...retirement, State }));
    expect(await read(...over, retirement)).toMatchObject([
      { kind: 'maintenance', id: 'e-1', deadline: Date.UTC(2026, 0, 2, 15, 4, 5) },
    ]);
  });

  test.for([
    ['instance-retirement', true],
    ['instance-stop', true],
    ['system-reboot', false],
  ])('%s is for good: %s', async ([Code, forGood]) => {
    expect(await read({ ...retirement, Code })).toMatchObject([{ forGood }]);
  });

  test.for(['soon', '', null, undefined, 5])('the date %j gives no deadline', async (NotBefore) => {
    expect(await read({ ...retirement, NotBefore })).toMatchObject([{ deadline: undefined }]);
  });
});

test('every interval scales with --poll-interval', () => {
  const flags = { metadataUrl: 'http://127.0.0.1:1', pollInterval: 250 };
  const intervals = noticeSources(flags, { clock: systemClock }).map((source) => source.intervalMs);
  expect(intervals).toEqual([250, 750, 2000, 5000, 10_000]);
});

test.for([
  [false, 'http://169.254.169.254'],
  [true, 'http://[fd00:ec2::254]'],
])('--metadata-ipv6=%s chooses %s', ([metadataIpv6, url]) => {
  expect(metadataUrlFrom({ metadataUrl: metadataUrls.ipv4, metadataIpv6 })).toBe(url);
});
