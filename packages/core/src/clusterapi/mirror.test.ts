import { describe, expect, it } from 'vitest';
import {
  degraded,
  misconfigured,
  pending,
  ready,
  unauthenticated,
  unreachable,
} from '../status/finding.ts';
import { nextStatus } from '../status/next-status.ts';
import { mirroredStatus } from './mirror.ts';

const fields = (...names) => Object.fromEntries(names.map((name) => [name, {}]));
const common = ['type', 'status', 'reason', 'message', 'lastTransitionTime'];
const withoutConditions = { properties: fields('ready', 'failureReason', 'failureMessage') };
const withConditions = (items) => ({
  properties: { ...withoutConditions.properties, conditions: { items } },
});
const v1beta1 = withConditions({ properties: fields(...common, 'severity') });
const metav1 = withConditions({
  required: common,
  properties: fields(...common, 'observedGeneration'),
});

const controlPlaneEndpoint = { host: 'api.example', port: 6443 };
const lastTransitionTime = '1970-01-01T00:00:00Z';
const up = { NetworkReady: ready('it is up') };
const down = { NetworkReady: degraded('NetworkDown', 'it is down') };
const ofResource = { cause: 'resource' };
const noClient = { NetworkReady: misconfigured('ServiceMissing', 'no client', ofResource) };

function mirror(findings, status = {}, { spec = { controlPlaneEndpoint }, ...options } = {}) {
  const moment = { generation: 1, now: 0, graceMs: 0 };
  return mirroredStatus({
    object: { metadata: { name: 'demo', generation: 7 }, spec, status },
    check: nextStatus(undefined, new Map(Object.entries(findings)), moment),
    shape: v1beta1,
    ownedTypes: ['NetworkReady', 'RouterReady'],
    isCluster: true,
    wasProvisioned: false,
    mayFail: true,
    namesItselfInReady: false,
    now: 0,
    ...options,
  });
}

describe('dialects', () => {
  it('gives a True condition no reason or message in v1beta1', () => {
    expect(mirror(up)).toStrictEqual({
      ready: true,
      conditions: [
        { type: 'Ready', status: 'True', lastTransitionTime },
        { type: 'NetworkReady', status: 'True', lastTransitionTime },
      ],
    });
  });

  it("gives a metav1.Condition a reason and the object's generation, and no severity", () => {
    const conditionFor = (findings) =>
      mirror(findings, {}, { shape: metav1, namesItselfInReady: true }).conditions[0];
    const stamp = { type: 'Ready', lastTransitionTime, observedGeneration: 7 };
    expect([up, down].map(conditionFor)).toStrictEqual([
      { ...stamp, status: 'True', reason: 'Ready', message: 'Every resource is ready.' },
      { ...stamp, status: 'False', reason: 'NetworkDown', message: 'it is down' },
    ]);
  });

  it("names the object in Ready's reason alone", () => {
    const { conditions } = mirror(down, {}, { namesItselfInReady: true });
    expect(conditions.map(({ reason }) => reason)).toEqual(['NetworkDown @ /demo', 'NetworkDown']);
  });

  it('writes only the fields that the CRD has, within their lengths', () => {
    const properties = { ...fields('ready'), failureMessage: { maxLength: 5 } };
    const status = mirror(noClient, {}, { shape: { properties } });
    expect(Object.keys(status)).toEqual(['ready', 'failureMessage']);
    expect(status.failureMessage.length).toBeLessThanOrEqual(5);
  });

  it.each([v1beta1, metav1, withoutConditions])(
    'changes nothing on a later reconcile %#',
    (shape) => {
      for (const findings of [up, down, noClient]) {
        const first = mirror(findings, {}, { shape });
        expect(mirror(findings, first, { shape, now: 60_000 })).toStrictEqual(first);
      }
    },
  );
});

it("keeps others' fields and conditions in place, and drops those of a section that is gone", () => {
  const foreign = { type: 'Foreign', status: 'False', extra: 1 };
  const conditions = [{ type: 'RouterReady', status: 'False' }, foreign, ...mirror(up).conditions];
  expect(mirror(up, { replicas: 3, conditions })).toStrictEqual({
    replicas: 3,
    ready: true,
    conditions: conditions.slice(1),
  });
});

it('sets a failure only while a verdict is terminal, and never takes `ready` back', () => {
  const failed = mirror(noClient, mirror(up));
  expect(failed).toMatchObject({
    ready: true,
    failureReason: 'InvalidConfiguration',
    failureMessage: 'no client',
  });
  expect(Object.keys(mirror(down, failed))).toEqual(['ready', 'conditions']);
});

it.each([undefined, { host: '', port: 0 }, { host: 'api.example', port: 0 }, { port: 6443 }])(
  'a cluster, but no pool, waits with the endpoint %j',
  (endpoint) => {
    const spec = { controlPlaneEndpoint: endpoint };
    const waiting = mirror(up, {}, { spec });
    expect(waiting.ready).toBe(false);
    expect(waiting.conditions[0].reason).toBe('WaitingForControlPlaneEndpoint');
    expect(mirror(up, {}, { spec, isCluster: false }).ready).toBe(true);
  },
);

describe.each([
  unauthenticated('refused'),
  unreachable('no answer'),
  pending('CredentialsNotFound', 'no Secret'),
  pending('IdentityNotFound', 'no identity'),
  misconfigured('IdentityNotAllowed', 'not allowed'),
  misconfigured('SaysNoCause', 'from a provider that states no causes'),
  pending('RoleOnItsWay', 'not yet', { cause: 'access' }),
])('a fault of our access, $reason,', (finding) => {
  const inaccessible = { NetworkReady: finding };

  it.each([v1beta1, metav1, withoutConditions])('leaves a ready cluster as it is %#', (shape) => {
    for (const findings of [up, down, noClient]) {
      const before = mirror(findings, { ready: true }, { shape });
      expect(mirror(inaccessible, before, { shape })).toStrictEqual(before);
    }
  });

  it.each([false, true])("leaves an earlier writer's Ready as it is %#", (namesItselfInReady) => {
    const conditions = [{ type: 'Ready', status: 'False', reason: 'Theirs', lastTransitionTime }];
    expect(mirror(inaccessible, { ready: true, conditions }, { namesItselfInReady })).toStrictEqual(
      {
        ready: true,
        conditions,
      },
    );
  });

  it('hides no fault of another section', () => {
    const status = mirror(
      { ...inaccessible, RouterReady: degraded('RouterDown', 'down') },
      mirror(up),
    );
    expect(status.conditions[0]).toMatchObject({ status: 'False', reason: 'RouterDown' });
  });

  it('keeps no failure of another section that is fixed', () => {
    const failed = mirror(
      { ...up, RouterReady: misconfigured('Duplicate', 'two', ofResource) },
      mirror(up),
    );
    expect(failed.failureReason).toBeDefined();
    expect(
      mirror({ ...inaccessible, RouterReady: ready('one') }, failed).failureReason,
    ).toBeUndefined();
  });

  it.each([true, false])('shows only on what has never been ready (cluster: %s)', (isCluster) => {
    expect(mirror(inaccessible, {}, { isCluster }).conditions[0].reason).toBe(finding.reason);
    const before = mirror(up, {}, { isCluster });
    expect(mirror(inaccessible, before, { isCluster })).toStrictEqual(before);
  });

  it('leaves a moved object ready, and claims nothing of its resources', () => {
    expect(mirror(inaccessible, {}, { wasProvisioned: true })).toStrictEqual({
      ready: true,
      conditions: [],
    });
  });
});

describe('a pool', () => {
  const shape = { properties: { ...v1beta1.properties, replicas: {} } };
  const pool = { isCluster: false, shape };

  it('has only conditions where its parent cannot take a failure, and loses an earlier one', () => {
    const { failureReason, failureMessage, ...rest } = mirror(noClient, {}, pool);
    expect([failureReason, failureMessage]).toEqual(['InvalidConfiguration', 'no client']);
    const failed = { ...rest, failureReason, failureMessage };
    expect(mirror(noClient, failed, { ...pool, mayFail: false })).toStrictEqual(rest);
    const hidden = { NetworkReady: unreachable('no answer') };
    expect(
      mirror(hidden, { ...failed, ready: true }, { ...pool, mayFail: false }),
    ).not.toHaveProperty('failureReason');
  });

  it('counts its provider IDs once it is ready', () => {
    const listing = { ...pool, spec: { providerIDList: ['a', 'b'] } };
    expect(mirror(down, {}, listing)).not.toHaveProperty('replicas');
    const running = mirror(up, {}, listing);
    expect(running.replicas).toBe(2);
    expect(mirror(down, running, { ...pool, spec: {} }).replicas).toBe(0);
  });
});

describe('a status that was stored without causes', () => {
  const stored = (findings) => {
    const moment = { generation: 1, now: 0, graceMs: 0 };
    const status = nextStatus(undefined, new Map(Object.entries(findings)), moment);
    return { ...status, findings: status.findings.map(({ type, verdict }) => ({ type, verdict })) };
  };

  it('lowers no ready cluster for a failure', () => {
    const before = mirror(up);
    expect(mirror(up, before, { check: stored(noClient) })).toStrictEqual(before);
  });

  it.each([up, down, noClient])('keeps what was mirrored from it %#', (findings) => {
    const before = mirror(findings, mirror(up));
    expect(mirror(findings, before, { check: stored(findings) })).toStrictEqual(before);
  });
});
