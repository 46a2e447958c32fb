import { expect, it } from 'vitest';
import { notifyOfChecks } from './notifications.ts';

const status = (phase, ready, reason, more) => ({
  phase,
  conditions: [{ type: 'Ready', status: ready, reason, message: '' }],
  ...more,
});
const statuses = {
  new: undefined,
  ready: status('Provisioned', 'True', 'Ready'),
  pending: status('Provisioning', 'False', 'Creating'),
  broken: status('Degraded', 'False', 'NotFound'),
  unknown: status('Degraded', 'Unknown', 'Unreachable'),
  denied: status('Failed', 'False', 'Denied', { failureReason: 'Denied' }),
  both: {
    ...status('Failed', 'False', 'Denied', { failureReason: 'Denied' }),
    lastOperation: { type: 'Reconcile' },
    findings: [{ type: 'VpcReady', verdict: 'degraded' }],
    conditions: [
      { type: 'Ready', status: 'False', reason: 'Denied', message: '' },
      { type: 'VpcReady', status: 'False', reason: 'VpcNotFound', message: '' },
    ],
  },
  invalid: status('Failed', 'False', 'Invalid', { failureReason: 'Invalid' }),
};

/** The first status is how a new leader finds the check. */
function told(history, mayWrite = () => true) {
  const [first, ...later] = history.split(' ').map((step) => {
    const [name, uid = 'u'] = step.split('@');
    return { metadata: { namespace: 'team', name: 'vpc', uid }, status: statuses[name] };
  });
  let listener;
  const checks = { entries: () => [['team/vpc', first]], onChange: (_, one) => (listener = one) };
  const types = [];
  const notifier = { send: ({ type }) => types.push(type.replace('check.', '')) };
  notifyOfChecks({ kind: { name: 'ToyCheck' }, checks }, notifier, { mayWrite });
  later.forEach((after, at) => listener('team/vpc', { before: later[at - 1] ?? first, after }));
  return types.join(' ');
}

it.each([
  ['new pending ready ready', ''],
  ['ready broken unknown broken ready', 'notready recovered'],
  ['ready unknown denied denied invalid ready ready', 'notready failed failed recovered'],
  ['new denied pending ready', 'failed recovered'],
  ['ready denied both both ready', 'failed notready recovered'],
  ['both both', ''],
  ['denied denied', ''],
  ['denied pending ready', 'recovered'],
  ['broken broken ready', 'recovered'],
  ['denied ready@other', ''],
  ['ready pending@other', ''],
])('a check that is %s tells "%s"', (history, expected) => {
  expect(told(history)).toBe(expected);
});

it('tells nothing once the Lease has run out', () => {
  expect(told('ready denied', () => false)).toBe('');
});
