import {
  camelCase,
  changing,
  degraded,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import type { Instance } from '../queries/instances.ts';
import type { AwsProbe } from '../sdk/session.ts';
import { describeSelection, probeMembers, type Kind } from './members.ts';

const START = 'Start them, or take them off the check.';
const REPLACE = 'Replace them, and correct the check.';
const adviceIfHalted = new Map([
  ['stopping', START],
  ['stopped', START],
  ['shutting-down', REPLACE],
  ['terminated', REPLACE],
]);

const statusChecks = [
  ['system', 'system', 'Stop and start them, which moves them to other hardware.'],
  ['ebs', 'EBS', 'Look at the status of their volumes.'],
  ['instance', 'instance', 'Read their console output, and reboot or replace them.'],
] as const;

const kind: Kind<Instance> = {
  resource: 'Instance',
  plural: 'instances',
  judge: instanceFinding,
  transitionOf,
};

export const instances: AwsProbe<'instances'> = {
  subject: (section) => describeSelection(kind.plural, section),
  async run(section, context) {
    const { instances: lookup } = await import('../queries/instances.ts');
    return probeMembers(kind, lookup, section, context);
  },
};

function transitionOf(instance: Instance): 'starting' | 'leaving' | undefined {
  const { state, isInAutoScalingGroup } = instance;
  if (state === 'shutting-down' || state === 'terminated') return 'leaving';
  // A group keeps stopped instances in its warm pool, and replaces any other that stops.
  if (isInAutoScalingGroup && (state === 'stopping' || state === 'stopped')) return 'leaving';
  const isBooting = instanceFinding(instance).reason === 'InstanceStatusInitializing';
  return state === 'pending' || isBooting ? 'starting' : undefined;
}

export function instanceFinding(instance: Instance): Finding {
  const { state, stateReason, checks } = instance;
  if (state === 'running') return checksFinding(checks);

  const reason = `InstanceState${camelCase(state)}`;
  const advice = adviceIfHalted.get(state);
  return advice
    ? degraded(reason, state, { said: stateReason, advice })
    : pending(reason, state, { advice: 'Wait for them to start.' });
}

function checksFinding(
  checks: Instance['checks'] = { system: 'initializing', instance: 'initializing' },
): Finding {
  for (const [key, name, advice] of statusChecks) {
    if (checks[key] === 'impaired') {
      return degraded('InstanceStatusImpaired', `failing the ${name} status check`, { advice });
    }
  }
  const unsettled = statusChecks
    .map(([key]) => checks[key])
    .find((status) => status !== undefined && status !== 'ok' && status !== 'not-applicable');
  if (unsettled === undefined) return ready('running');
  return changing(`InstanceStatus${camelCase(unsettled)}`, `with status checks ${unsettled}`, {
    advice: 'Wait for the status checks to pass.',
  });
}
