import { expect, it } from 'vitest';
import { brokenSections } from './cause.ts';
import {
  changing,
  degraded,
  misconfigured,
  pending,
  ready,
  unauthorized,
  unreachable,
} from './finding.ts';
import { nextStatus } from './next-status.ts';

const after = (previous, finding, now = 0) =>
  nextStatus(previous, new Map([['A', finding]]), { generation: 1, now, graceMs: 1000 });

const duplicate = misconfigured('Duplicate', 'two', { cause: 'resource' });

it.each([
  [duplicate, 'terminal', 'resource'],
  [pending('RoleOnItsWay', 'not yet', { cause: 'access' }), 'pending', 'access'],
  [changing('Rotating', 'new keys', { cause: 'access' }), 'pending', 'access'],
])('stores a cause that is not the default %#', (finding, verdict, cause) => {
  expect(after(undefined, finding).findings).toStrictEqual([{ type: 'A', verdict, cause }]);
});

it.each([
  [ready('up'), 'access'],
  [degraded('Down', 'down'), 'resource'],
  [pending('CredentialsNotFound', 'no Secret'), 'access'],
  [misconfigured('WrongRegion', 'no'), 'access'],
  [unreachable('no answer'), 'access'],
])('changes no status that was stored without the default cause %#', (finding, cause) => {
  const stored = after(undefined, finding);
  expect(Object.keys(stored.findings[0])).toEqual(['type', 'verdict']);
  expect(after(stored, { ...finding, cause }, 5000)).toStrictEqual(stored);
});

it('holds the cause for as long as grace holds the verdict', () => {
  const held = after(after(undefined, duplicate), unreachable('no answer'));
  expect(held.findings).toMatchObject([{ verdict: 'terminal', cause: 'resource' }]);
  expect(after(held, unreachable('no answer'), 1000).findings).toStrictEqual([
    { type: 'A', verdict: 'unreachable' },
  ]);
});

it.each([
  [degraded('LoadBalancerStateFailed', 'failed'), ['A']],
  [pending('LoadBalancerNotFound', 'gone'), ['A']],
  [duplicate, ['A']],
  [ready('up'), []],
  [pending('DeploymentProvisioningStateRunning', 'running'), []],
  [changing('AutoScalingGroupBelowCapacity', 'scaling'), []],
  [pending('CredentialsNotFound', 'no Secret'), []],
  [pending('IdentityNotFound', 'no identity'), []],
  [unreachable('no answer'), []],
])(
  'tells what is broken beside a section that is denied, once it has been ready %#',
  (finding, broken) => {
    const findings = new Map([
      ['A', finding],
      ['B', unauthorized('no')],
    ]);
    const next = (previous) =>
      nextStatus(previous, findings, { generation: 1, now: 0, graceMs: 0 });
    expect(brokenSections(next(after(undefined, ready('up'))))).toEqual(broken);
    expect(brokenSections(next(undefined))).toEqual([]);
  },
);
