import {
  absent,
  changing,
  degraded,
  pending,
  ready,
  tooFewMatches,
  type Finding,
} from '@bellwether/core/provider';
import { hasCode, isDenied } from '../failures.ts';
import type { Group } from '../queries/auto-scaling.ts';
import type { AwsContext, AwsProbe } from '../sdk/session.ts';
import { describeSelection, judgeSelected } from './members.ts';
import { failedScaling } from './scaling-activities.ts';

const resource = 'AutoScalingGroup';
const plural = 'Auto Scaling groups';
const BELOW_CAPACITY = 'AutoScalingGroupBelowCapacity';
const WAIT = { advice: 'Wait for it to scale; if this lasts, check that Launch is not suspended.' };

const queries = () => import('../queries/auto-scaling.ts');

export const autoScalingGroup: AwsProbe<'autoScalingGroup'> = {
  subject: ({ name, tags }) =>
    name ? `Auto Scaling group ${name}` : describeSelection(plural, { tags }),
  async run(section, context) {
    const { name = '', tags, minReady, minMatches } = section;
    const subject = autoScalingGroup.subject(section);
    const { groups } = await queries();
    const notFound = () =>
      absent(resource, `${subject} not found in ${context.spec.region}`, context);

    if (tags) {
      const matched = [...(await groups.byTags(tags, context))];
      const staying = new Map(matched.filter(([, group]) => !isBeingDeleted(group)));
      const tooFew = tooFewMatches(
        { resource, plural: subject, count: staying.size },
        minMatches,
        context,
      );
      if (tooFew) return tooFew;
      if (minReady === undefined) {
        const judge = (group: Group) => selectedFinding(group, context);
        return judgeSelected({ resource, plural, judge }, staying, section, context);
      }
      if (staying.size === 0 && minReady > 0) return notFound();
      return enoughInstances(subject, [...staying.values()], minReady, context);
    }

    const group = (await context.together(groups.byId, [name])).get(name);
    if (!group) return notFound();
    if (minReady !== undefined && !isBeingDeleted(group)) {
      return enoughInstances(subject, [group], minReady, context);
    }
    const finding = capacityFinding(subject, group);
    if (finding.outcome !== 'changing') return finding;
    return withCause(finding, group, `${subject} cannot reach its desired capacity`, context);
  },
};

type Capacity = Pick<Group, 'Status' | 'DesiredCapacity' | 'Instances'>;

export const isBeingDeleted = (group: Capacity) => group.Status?.startsWith('Delete') === true;

const inService = (group: Capacity) =>
  group.Instances.filter(
    ({ LifecycleState, HealthStatus }) =>
      LifecycleState === 'InService' && HealthStatus.toLowerCase() === 'healthy',
  );

const capacityOf = (group: Capacity) =>
  inService(group).reduce((sum, { WeightedCapacity }) => sum + WeightedCapacity, 0);

const shortfallOf = (group: Capacity) => Math.max(0, group.DesiredCapacity - capacityOf(group));

export function capacityFinding(subject: string, group: Capacity): Finding {
  if (isBeingDeleted(group)) {
    const advice = 'Make it again, or correct the check.';
    return degraded('AutoScalingGroupDeleting', `${subject} is being deleted`, { advice });
  }
  // A ready group's size is left out, or every move of an autoscaler would be a write.
  if (shortfallOf(group) === 0) return ready(`${subject} has its desired capacity`);
  return changing(
    BELOW_CAPACITY,
    `${subject} has ${capacityOf(group)} of its desired capacity of ${group.DesiredCapacity} healthy and in service`,
    WAIT,
  );
}

/** A selected group that is below its capacity is only scaling, unless something stops it. */
async function selectedFinding(group: Group, context: AwsContext): Promise<Finding> {
  if (shortfallOf(group) === 0) return ready('at capacity');
  const suspended = group.SuspendedProcesses.find(({ ProcessName }) => ProcessName === 'Launch');
  const finding = suspended
    ? changing(BELOW_CAPACITY, 'below capacity with Launch suspended', { advice: 'Resume it.' })
    : ready('scaling');
  return withCause(finding, group, 'unable to reach the desired capacity', context);
}

/** `needed` counts instances, whatever their weight, in all the groups together. */
async function enoughInstances(
  subject: string,
  groups: Group[],
  needed: number,
  context: AwsContext,
): Promise<Finding> {
  const count = groups.flatMap(inService).length;
  if (count >= needed) return ready(`at least ${needed} instances are in service in ${subject}`);
  const tooFew = `${count} of the ${needed} needed instances are healthy and in service in ${subject}`;
  const short = groups.filter((group) => shortfallOf(group) > 0);
  const coming = short.reduce((sum, group) => sum + shortfallOf(group), 0);
  let finding =
    count + coming >= needed
      ? changing(BELOW_CAPACITY, tooFew, WAIT)
      : (context.hasBeenReady ? degraded : pending)(`${resource}TooFewReady`, tooFew, {
          advice: 'Raise the desired capacity, or lower minReady.',
        });
  for (const group of short.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    finding = await withCause(finding, group, `${tooFew}, and ${group.id} cannot scale`, context);
    if (finding.reason === 'AutoScalingGroupScalingFailed') break;
  }
  return finding;
}

/** A failed launch, told with `messageIfFailed`, or else `finding`. */
async function withCause(
  finding: Finding,
  group: Group,
  messageIfFailed: string,
  context: AwsContext,
): Promise<Finding> {
  const { recentActivities } = await queries();
  try {
    return failedScaling(messageIfFailed, await recentActivities(group.id, context)) ?? finding;
  } catch (error) {
    // The group was deleted between the two calls, which the next probe will tell.
    if (hasCode(error, 'ValidationError')) return finding;
    // A permission that is first missed during an ordinary scale-out must not page anyone.
    if (!isDenied(error)) throw error;
    // But nor may a group that cannot launch read as ready for good, so it has the grace period.
    const unexplained =
      finding.outcome === 'ready' ? changing(BELOW_CAPACITY, 'below capacity') : finding;
    return { ...unexplained, advice: `Allow ${error.refusal.action} to see why.` };
  }
}
