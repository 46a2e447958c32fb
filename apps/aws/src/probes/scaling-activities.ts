// Why an Auto Scaling group is short of instances.
import { codesInText, degraded, type Details, type Finding } from '@bellwether/core/provider';
import type { Activity } from '../queries/auto-scaling.ts';

/** An activity that starts this long after a failed one is a new attempt to scale, not a retry. */
const retriesWithinMs = 2 * 3_600_000;

const isLaunch = ({ Description = 'Launching' }: Activity) => Description.startsWith('Launching');

/** A launch that a lifecycle hook abandons, or that cannot use its KMS key, ends as Cancelled. */
const hasFailed = (activity: Activity) =>
  activity.StatusCode === 'Failed' || (activity.StatusCode === 'Cancelled' && isLaunch(activity));

/** The termination that follows an abandoned launch is Successful too. */
const hasLaunched = (activity: Activity) =>
  activity.StatusCode === 'Successful' && isLaunch(activity);

/** A group retries a failed launch without end, so the last that finished decides. */
export function failedScaling(message: string, activities: Activity[]): Finding | undefined {
  const last = activities.find((one) => hasLaunched(one) || hasFailed(one));
  if (!last || !hasFailed(last)) return undefined;
  const pauseMs = Number(activities[0]?.StartTime) - Number(last.StartTime);
  if (pauseMs > retriesWithinMs) return undefined;
  // Each retry is of another instance, which would make each a write.
  const said = (last.StatusMessage ?? '').replace(/\bi-[0-9a-f]{8,17}\b/g, '<instance>');
  return degraded('AutoScalingGroupScalingFailed', message, {
    said,
    advice: "See the group's activity history.",
    codes: launchFailureCodes(said),
  });
}

/** Auto Scaling puts EC2's error codes into words. */
export function launchFailureCodes(said: string): Details['codes'] {
  if (/not have sufficient|no Spot capacity/i.test(said)) return ['ERR_INFRA_RESOURCES_DEPLETED'];
  if (/your current \w+ limit|Max spot instance count/i.test(said)) {
    return ['ERR_INFRA_QUOTA_EXCEEDED'];
  }
  return codesInText(said);
}
