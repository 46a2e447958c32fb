import {
  absent,
  changing,
  codesInText,
  degraded,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import { hasCode } from '../failures.ts';
import type { Activity, Group } from '../sdk/auto-scaling.ts';
import type { AwsProbe } from '../sdk/session.ts';

/** An activity that starts this long after a failed one is a new attempt to scale, not a retry. */
const retriesWithinMs = 2 * 3_600_000;

export const autoScalingGroup: AwsProbe<'autoScalingGroup'> = {
  subject: ({ name }) => `Auto Scaling group ${name}`,
  async run(section, context) {
    const subject = autoScalingGroup.subject(section);
    const { getGroup, recentActivities } = await import('../sdk/auto-scaling.ts');
    const group = await getGroup(context, section.name);
    if (!group) {
      return absent('AutoScalingGroup', `${subject} not found in ${context.spec.region}`, context);
    }
    const finding = capacityFinding(subject, group);
    if (finding.outcome !== 'changing') return finding;
    try {
      return failedScaling(subject, await recentActivities(context, section.name)) ?? finding;
    } catch (error) {
      // The group was deleted between the two calls, which the next probe will tell.
      if (hasCode(error, 'ValidationError')) return finding;
      // A permission that is first missed during an ordinary scale-out must not page anyone.
      if (!hasCode(error, 'AccessDenied', 'AccessDeniedException')) throw error;
      return { ...finding, advice: `Allow ${error.refusal.action} to see why.` };
    }
  },
};

export function capacityFinding(
  subject: string,
  group: Omit<Group, 'AutoScalingGroupName'>,
): Finding {
  if (group.Status?.startsWith('Delete')) {
    const advice = 'Make it again, or correct the check.';
    return degraded('AutoScalingGroupDeleting', `${subject} is being deleted`, { advice });
  }
  const inService = group.Instances.filter(
    ({ LifecycleState, HealthStatus }) =>
      LifecycleState === 'InService' && HealthStatus.toLowerCase() === 'healthy',
  ).reduce((sum, { WeightedCapacity }) => sum + WeightedCapacity, 0);
  // A ready group's size is left out, or every move of an autoscaler would be a write.
  if (inService >= group.DesiredCapacity) return ready(`${subject} has its desired capacity`);
  return changing(
    'AutoScalingGroupBelowCapacity',
    `${subject} has ${inService} of its desired capacity of ${group.DesiredCapacity} healthy and in service`,
    { advice: 'Wait for it to scale; if this lasts, check that Launch is not suspended.' },
  );
}

/** A group retries a failed launch without end, so the last activity that finished decides. */
export function failedScaling(subject: string, activities: Activity[]): Finding | undefined {
  const last = activities.find(({ StatusCode }) => ['Successful', 'Failed'].includes(StatusCode));
  if (last?.StatusCode !== 'Failed') return undefined;
  const pauseMs = Number(activities[0]?.StartTime) - Number(last.StartTime);
  if (pauseMs > retriesWithinMs) return undefined;
  const said = last.StatusMessage ?? '';
  // Auto Scaling puts EC2's error codes into words.
  const isDepleted = /not have sufficient|no Spot capacity/i.test(said);
  return degraded('AutoScalingGroupScalingFailed', `${subject} cannot reach its desired capacity`, {
    said,
    advice: "See the group's activity history.",
    codes: isDepleted ? ['ERR_INFRA_RESOURCES_DEPLETED'] : codesInText(said),
  });
}
