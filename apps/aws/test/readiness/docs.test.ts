// The manual's example and policy, read from the page itself.
import { expect, it } from 'vitest';
import { blockOf, reading, SECTIONS, useAws } from './harness.ts';

const fixture = useAws();
const actions = JSON.parse(blockOf('json')).Statement.flatMap(({ Action }) => Action);

/** Checks that between them need every call, with a role that allows only these actions. */
const checksAllowed = (allowed, prefix) =>
  Object.entries({ ...SECTIONS, stuck: { autoScalingGroup: { name: 'stuck' } } }).flatMap(
    ([name, spec]) =>
      fixture.scenario(`${prefix}-${name}`, spec, (account, extra) => {
        account.autoScalingGroups.set('stuck', {
          desired: 1,
          instances: [],
          activities: [{ status: 'Failed' }],
        });
        account.principal.allowed = new Set(['sts:AssumeRole']);
        extra.spec.roleArn = account.addRole('reader', { allowed }).arn;
      }),
  );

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
