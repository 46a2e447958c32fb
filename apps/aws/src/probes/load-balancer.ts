import {
  absent,
  camelCase,
  degraded,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import { hasCode } from '../failures.ts';
import type { LoadBalancerState } from '../sdk/elbv2.ts';
import type { AwsProbe } from '../sdk/session.ts';

const adviceIfBroken = new Map([
  ['active_impaired', 'It routes traffic but cannot scale: check its subnets for free addresses.'],
  ['failed', 'Delete it and make it again.'],
]);

export const loadBalancer: AwsProbe<'loadBalancer'> = {
  subject: ({ name, classic }) => `${classic ? 'classic ' : ''}load balancer ${name}`,
  async run(section, context) {
    const subject = loadBalancer.subject(section);
    const api = await (section.classic ? import('../sdk/elb.ts') : import('../sdk/elbv2.ts'));
    const state = await api.getState(context, section.name).catch((error: unknown) => {
      if (hasCode(error, 'LoadBalancerNotFound')) return undefined;
      throw error;
    });
    if (state) return loadBalancerFinding(subject, state);
    // Each API is blind to the other's load balancers.
    const hint = section.classic ? '' : ' (a classic one needs classic: true)';
    return absent('LoadBalancer', `${subject} not found in ${context.spec.region}${hint}`, context);
  },
};

export function loadBalancerFinding(subject: string, { Code, Reason }: LoadBalancerState): Finding {
  const message = `${subject} is ${Code}`;
  if (Code === 'active') return ready(message);
  const reason = `LoadBalancerState${camelCase(Code)}`;
  const advice = adviceIfBroken.get(Code);
  return advice
    ? degraded(reason, message, { said: Reason, advice })
    : pending(reason, message, { advice: 'Wait for AWS to finish.' });
}
