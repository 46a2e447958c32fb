import { expect, test } from 'vitest';
import { isCutShort, podSchema } from './pod.ts';

test.each([
  ['a shortened grace period', 10, true],
  ['its whole grace period', 30, false],
  ["the kubelet's last deletion", 0, false],
])('a pod at the end of %s (%d s) is cut short: %s', (_, deletionGracePeriodSeconds, expected) => {
  const deletion = { deletionTimestamp: '2030-01-01T00:00:00Z', deletionGracePeriodSeconds };
  const metadata = { name: 'web', uid: 'web', resourceVersion: '1', ...deletion };
  expect(isCutShort(podSchema.parse({ metadata, spec: {} }), Date.UTC(2030, 0))).toBe(expected);
});
