import {
  absent,
  camelCase,
  changing,
  degraded,
  listSome,
  summarizeFindings,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import type { Instance } from '../sdk/ec2.ts';
import type { AwsProbe } from '../sdk/session.ts';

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
  ['ebs', 'EBS', 'ProbeContext at the status of their volumes.'],
  ['instance', 'instance', 'Read their console output, and reboot or replace them.'],
] as const;

export const instances: AwsProbe<'instances'> = {
  subject: ({ ids }) => `instances ${listSome(ids)}`,
  async run({ ids }, context) {
    const ec2 = await import('../sdk/ec2.ts');
    const found = await context.together(ec2.instances, ids);
    const findings = ids.map((id) => [id, instanceFinding(found.get(id), context)] as const);
    return summarizeFindings('instances', new Map(findings));
  },
};

export function instanceFinding(
  instance: Instance | undefined,
  context: { hasBeenReady: boolean },
): Finding {
  if (!instance) return absent('Instance', 'not found', context);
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
