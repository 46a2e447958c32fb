import { conditionOf, statusViolations } from '@bellwether/testkit';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkStatusSchema } from './check-status.ts';
import {
  changing,
  degraded,
  pending,
  ready,
  throttled,
  unauthenticated,
  unreachable,
} from './finding.ts';
import { nextStatus } from './next-status.ts';

const graceMs = 300_000;
const start = Date.parse('2026-01-01T00:00:00Z');
const found = {
  ready: ready('up'),
  pending: pending('NotFound', 'absent'),
  changing: changing('Updating', 'updating'),
  degraded: degraded('Broken', 'broken'),
  unreachable: unreachable('timeout'),
  throttled: throttled(),
  terminal: unauthenticated('rejected'),
};

/** Plays probes of the form [second, outcomes by type, generation], and gives the last status. */
function play(...probes) {
  return probes.reduce((status, [second, outcomes, generation = 1]) => {
    const findings = new Map(Object.entries(outcomes).map(([type, name]) => [type, found[name]]));
    const next = nextStatus(status, findings, { generation, now: start + second * 1000, graceMs });
    expect(statusViolations(next)).toEqual([]);
    return next;
  }, undefined);
}
const readyOf = (status) => conditionOf({ status }, 'Ready');

describe('a first probe', () => {
  it.each([
    ['ready', 'True', undefined, 'Succeeded', 100, 'Provisioned'],
    ['pending', 'False', 'Warning', 'Processing', 1, 'Provisioning'],
    ['changing', 'False', 'Warning', 'Processing', 1, 'Provisioning'],
    ['degraded', 'False', 'Error', 'Error', 50, 'Provisioning'],
    ['unreachable', 'Unknown', undefined, 'Error', 50, 'Provisioning'],
    ['terminal', 'False', 'Error', 'Error', 50, 'Failed'],
  ])('that is %s', (outcome, status, severity, state, progress, phase) => {
    const next = play([0, { A: outcome }]);
    expect([readyOf(next).status, readyOf(next).severity]).toEqual([status, severity]);
    expect(next).toMatchObject({ phase, lastOperation: { state, progress } });
    expect(next.lastOperation.type).toBe(outcome === 'ready' ? 'Reconcile' : 'Create');
  });

  it('gives the share that is ready as its progress', () => {
    const next = play([0, { A: 'ready', B: 'ready', C: 'ready', D: 'pending' }]);
    expect(next.lastOperation.progress).toBe(75);
  });

  it('takes Ready from the worst section, and lists it first', () => {
    const next = play([0, { D: 'degraded', C: 'pending', B: 'unreachable', A: 'ready' }]);
    expect(next.conditions.map(({ type }) => type)).toEqual(['Ready', 'A', 'B', 'C', 'D']);
    expect(readyOf(next).reason).toBe('Broken');
    expect(readyOf(play([0, { A: 'unreachable', B: 'pending' }])).reason).toBe('NotFound');
  });
});

describe('grace', () => {
  const up = [0, { A: 'ready' }];

  it.each(['unreachable', 'changing'])('holds a True condition while %s', (outcome) => {
    const held = play(up, [10, { A: outcome }], [309, { A: outcome }]);
    expect(readyOf(held)).toEqual(readyOf(play(up)));
    expect(held.findings).toEqual([
      { type: 'A', verdict: 'ready', heldSince: '2026-01-01T00:00:10.000Z' },
    ]);
  });

  it.each([
    ['unreachable', 'Unknown'],
    ['changing', 'False'],
  ])('runs out, and %s then reads %s', (outcome, status) => {
    const next = play(up, [10, { A: outcome }], [310, { A: outcome }]);
    expect([readyOf(next).status, next.phase]).toEqual([status, 'Degraded']);
  });

  it('is not begun anew by going from changing to unreachable', () => {
    const next = play(up, [10, { A: 'changing' }], [310, { A: 'unreachable' }]);
    expect(readyOf(next).status).toBe('Unknown');
  });

  it('is ended by a settled answer', () => {
    const down = { A: 'unreachable' };
    expect(readyOf(play(up, [10, down], [20, up[1]], [400, down])).status).toBe('True');
  });

  it('keeps no verdict of an older generation', () => {
    expect(readyOf(play(up, [1, { A: 'unreachable' }, 2])).status).toBe('Unknown');
  });

  it('holds a failure with its code, then lets it go', () => {
    const probes = [
      [0, { A: 'terminal' }],
      [1, { A: 'throttled' }],
      [2, { A: 'unreachable' }],
    ];
    expect(play(...probes)).toMatchObject({
      failureReason: 'Unauthenticated',
      lastError: { codes: ['ERR_INFRA_UNAUTHENTICATED'] },
    });
    expect(play(...probes, [301, { A: 'unreachable' }]).failureReason).toBeUndefined();
  });
});

it('leaves nothing of a failure behind', () => {
  expect(play([0, { A: 'terminal' }], [5, { A: 'ready' }])).toEqual(play([5, { A: 'ready' }]));
});

it('drops the condition of a section that is removed', () => {
  const next = play([0, { A: 'ready', B: 'terminal' }], [1, { A: 'ready' }, 2]);
  expect(next.conditions.map(({ type }) => type)).toEqual(['Ready', 'A']);
});

describe('over any history', () => {
  const finding = fc
    .tuple(fc.constantFrom(...Object.values(found)), fc.constantFrom('a', 'b', '😀'.repeat(600)))
    .map(([base, message]) => ({ ...base, message }));
  const context = fc.record({
    findings: fc.dictionary(fc.constantFrom('AReady', 'BReady', 'ZReady'), finding, { minKeys: 1 }),
    afterMs: fc.integer({ min: 0, max: 200_000 }),
    isEdit: fc.integer({ min: 0, max: 9 }).map((roll) => roll === 0),
  });

  function forEachStep(assertion) {
    const property = fc.property(fc.array(context, { minLength: 1, maxLength: 12 }), (probes) => {
      let previous;
      let moment = { generation: 1, now: start, graceMs };
      for (const step of probes) {
        const generation = moment.generation + Number(step.isEdit);
        moment = { generation, now: moment.now + step.afterMs, graceMs };
        const findings = new Map(Object.entries(step.findings));
        const status = nextStatus(previous, findings, moment);
        // As it comes back from the API server.
        const stored = checkStatusSchema.parse(JSON.parse(Buffer.from(JSON.stringify(status))));
        assertion({ previous, status, stored, findings, moment });
        previous = stored;
      }
    });
    fc.assert(property, { seed: 20_260_101, numRuns: 500 });
  }

  it('the invariants hold', () => {
    forEachStep(({ status }) => expect(statusViolations(status)).toEqual([]));
  });

  it('the same findings twice change nothing', () => {
    forEachStep(({ stored, findings, moment }) => {
      const isHeld = stored.findings.some(({ heldSince }) => heldSince);
      const later = { ...moment, now: moment.now + (isHeld ? 0 : 86_400_000) };
      expect(nextStatus(stored, findings, later)).toStrictEqual(stored);
    });
  });

  it('failure fields are set exactly when a verdict is terminal', () => {
    forEachStep(({ status }) => {
      const isTerminal = status.findings.some(({ verdict }) => verdict === 'terminal');
      expect(['failureReason' in status, 'failureMessage' in status]).toEqual([
        isTerminal,
        isTerminal,
      ]);
    });
  });

  it('lastTransitionTime moves only with the status', () => {
    forEachStep(({ previous, status, moment }) => {
      for (const { type, status: value, lastTransitionTime } of status.conditions) {
        const before = previous?.conditions.find((condition) => condition.type === type);
        const expected =
          before?.status === value ? Date.parse(before.lastTransitionTime) : moment.now;
        expect(Date.parse(lastTransitionTime)).toBe(Math.floor(expected / 1000) * 1000);
      }
    });
  });
});
