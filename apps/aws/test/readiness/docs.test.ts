// The manual's example and policy, read from the page itself.
import { expect, it } from 'vitest';
import { checkFor, secretFor } from '../../simulator/index.ts';
import { blockOf, populate, reading, SECTIONS, SELECTED, useAws } from './harness.ts';

const fixture = useAws();
const actions = JSON.parse(blockOf('json')).Statement.flatMap(({ Action }) => Action);

const withTargets = (loadBalancer) => ({ loadBalancer: { ...loadBalancer, minHealthyTargets: 1 } });
const specs = {
  ...SECTIONS,
  balancer: withTargets(SELECTED.balancer.loadBalancer),
  classic: withTargets(SECTIONS.classic.loadBalancer),
  eks: SELECTED.eks,
  stuck: { autoScalingGroup: { name: 'stuck' } },
};

/** Checks that between them need every call, with a role that allows only these actions. */
function checksAllowed(allowed, prefix) {
  const account = populate(fixture.aws.addAccount());
  const activities = [{ status: 'Failed' }];
  account.autoScalingGroups.set('stuck', { desired: 1, instances: [], activities });
  account.principal.allowed = new Set(['sts:AssumeRole']);
  const roleArn = account.addRole('reader', { allowed }).arn;
  return [
    secretFor(account, prefix),
    ...Object.entries(specs).map(([name, spec]) =>
      checkFor(account, prefix, `${prefix}-${name}`, { ...spec, roleArn }),
    ),
  ];
}

it('the policy is enough, and each of its actions is needed', async () => {
  const { checks } = await fixture.runCheck([
    ...checksAllowed(actions, 'all'),
    ...actions.flatMap((action, index) =>
      checksAllowed(actions.toSpliced(index, 1), `less${index}`),
    ),
  ]);
  const under = (prefix) =>
    Object.values(checks).filter(({ metadata }) => metadata.name.startsWith(`${prefix}-`));

  expect(under('all').map(reading)).toEqual([
    ...Object.keys(SECTIONS).map(() => 'True'),
    'False/Error/AutoScalingGroupScalingFailed',
  ]);
  for (const [index, action] of actions.entries()) {
    expect(JSON.stringify(under(`less${index}`))).toContain(`Allow ${action} `);
  }
  const withoutHistory = `less${actions.indexOf('autoscaling:DescribeScalingActivities')}-stuck`;
  expect(reading(checks[withoutHistory])).toBe('False/Warning/AutoScalingGroupBelowCapacity');
});
