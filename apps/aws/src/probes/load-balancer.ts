import {
  absent,
  camelCase,
  changing,
  degraded,
  listSome,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import type { LoadBalancer, TargetGroup } from '../queries/load-balancers.ts';
import type { AwsContext, AwsProbe } from '../sdk/session.ts';
import { about, describeSelection, probeMembers } from './members.ts';

const adviceIfBroken = new Map([
  ['active_impaired', 'It routes traffic but cannot scale: check its subnets for free addresses.'],
  ['failed', 'Delete it and make it again.'],
]);

const nounOf = (classic = false) => `${classic ? 'classic ' : ''}load balancer`;

export const loadBalancer: AwsProbe<'loadBalancer'> = {
  subject: ({ name, tags, classic }) =>
    name ? `${nounOf(classic)} ${name}` : describeSelection(`${nounOf(classic)}s`, { tags }),
  async run(section, shared) {
    const { name, classic, minHealthyTargets = 0 } = section;
    // AWS refuses a whole call for such a name, so it may not be asked about with others.
    const context = /^internal-/i.test(name ?? '') ? unshared(shared) : shared;
    const { loadBalancers } = await (classic
      ? import('../queries/elb.ts')
      : import('../queries/elbv2.ts'));

    async function judge(balancer: LoadBalancer): Promise<Finding> {
      const finding = loadBalancerFinding(balancer);
      if (finding.outcome !== 'ready' || minHealthyTargets === 0) return finding;
      const groups = await loadBalancers.targetGroupsOf(balancer.ref, context);
      return targetsFinding(groups, minHealthyTargets, context) ?? finding;
    }

    if (name === undefined) {
      const kind = { resource: 'LoadBalancer', plural: `${nounOf(classic)}s`, judge };
      return probeMembers(kind, loadBalancers, section, context);
    }
    const subject = loadBalancer.subject(section);
    const found = (await context.together(loadBalancers.byId, [name])).get(name);
    if (found) return about(subject, await judge(found));
    // Each API is blind to the other's load balancers.
    const hint = classic ? '' : ' (a classic one needs classic: true)';
    return absent('LoadBalancer', `${subject} not found in ${context.spec.region}${hint}`, context);
  },
};

const unshared = (context: AwsContext): AwsContext => ({
  ...context,
  together: (batch, ids) => batch.fetch(ids, context),
});

export function loadBalancerFinding({ Code, Reason }: Omit<LoadBalancer, 'id' | 'ref'>): Finding {
  if (Code === 'active') return ready(Code);
  const reason = `LoadBalancerState${camelCase(Code)}`;
  const advice = adviceIfBroken.get(Code);
  return advice
    ? degraded(reason, Code, { said: Reason, advice })
    : pending(reason, Code, { advice: 'Wait for AWS to finish.' });
}

const countOf = ({ targets }: TargetGroup, ...healths: string[]) =>
  new Set(targets.filter(({ health }) => healths.includes(health)).map(({ id }) => id)).size;

/** Each target group needs its own: healthy targets behind one listener do not serve another. */
function targetsFinding(
  groups: TargetGroup[],
  needed: number,
  context: { hasBeenReady: boolean },
): Finding | undefined {
  const reason = 'LoadBalancerTargetsLow';
  // A load balancer is made before the machines behind it.
  const low = context.hasBeenReady ? degraded : pending;
  if (groups.length === 0) {
    return low(reason, 'without a target group', { advice: 'Add a listener that has one.' });
  }
  const short = groups.filter((group) => countOf(group, 'healthy') < needed);
  if (short.length === 0) return undefined;
  const failing = short.filter((group) => countOf(group, 'healthy', 'initial') < needed);
  const describe = (some: TargetGroup[]) => {
    const counts = some.map(
      (group) => `${countOf(group, 'healthy')}${group.name ? ` in ${group.name}` : ''}`,
    );
    return `short of healthy targets, with ${listSome(counts)} where it needs ${needed}`;
  };
  if (failing.length === 0) {
    const advice = 'Wait for the first health checks.';
    return changing('LoadBalancerTargetsStarting', describe(short), { advice });
  }
  // Sorted, as AWS lists targets in any order.
  const [said] = failing
    .flatMap(({ targets }) =>
      targets.flatMap(({ health, why }) => (health === 'other' && why) || []),
    )
    .sort();
  const advice = 'Register targets, or see why they fail their health checks.';
  return low(reason, describe(failing), { said, advice });
}
