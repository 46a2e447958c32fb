import { expect, it } from 'vitest';
import { checkPatch, labelsFor } from './owned-check.ts';

it.each(['shard=a', 'shard==a', 'shard != a', '!shard', 'shard in (a, in)', 'x,shard notin (a),y'])(
  'under the selector %s, a check loses the label that its object has lost, and no other',
  (selector) => {
    const others = { a: 'kept', in: 'kept' };
    const check = { metadata: { resourceVersion: '1', labels: { shard: 'a', ...others } } };
    const labels = labelsFor({ metadata: { labels: { unread: 'x' } } }, selector);
    expect(checkPatch(check, { labels }).slice(1)).toEqual([
      { op: 'add', path: '/metadata/labels', value: others },
    ]);
    expect(checkPatch({ metadata: { labels: others } }, { labels })).toBeUndefined();
  },
);
