import type { Cluster, Context, NoticeKind, Source } from '@bellwether/core/provider';
import { awsClock } from '../sdk/http.ts';
import type { AwsCoordinatorFlags } from './flags.ts';
import { QueueConsumer, type Deliver } from './queue/consumer.ts';
import type { AwsAccess } from './sdk/access.ts';
import { Queue } from './sdk/sqs.ts';
import { readInstanceStates } from './sources/instance-state.ts';
import { ScaleIns } from './sources/scale-ins.ts';
import { readScheduledEvents } from './sources/scheduled-events.ts';
import { Tracker, type TrackerOptions } from './sources/tracker.ts';
import { readWarnings, warningMs } from './sources/warnings.ts';

/** With a queue the groups are still listed now and then, so that a lost message leaves no hook hanging. */
const pollsPerHookSurvey = 6;

/** The names are those of the annotations on Nodes, and labels of metrics. */
export function sourcesFor({ pollInterval }: AwsCoordinatorFlags) {
  const source = (name: string, ...kinds: NoticeKind[]): Source => ({
    name,
    kinds,
    intervalMs: pollInterval,
    timeoutMs: 120_000,
    now: () => awsClock.now(),
  });
  return {
    warning: source('ec2-warnings', 'termination', 'rebalance'),
    stateChange: source('ec2-state', 'termination'),
    scheduledEvent: source('ec2-scheduled-events', 'maintenance'),
    scaleIn: source('ec2-auto-scaling', 'termination'),
  };
}

/** `--poll-cloud`, `--queue-url` and the hooks, for one time that this process leads. */
export async function watchAws(
  aws: AwsAccess,
  flags: AwsCoordinatorFlags,
  cluster: Cluster,
  leading: Context,
): Promise<void> {
  const context = { ...leading, clock: awsClock };
  const { pollCloud, pollInterval, queueUrl, lifecycleHooks, launchHooks, dryRun } = flags;
  const sources = sourcesFor(flags);
  const track = (source: Source, surveyEveryMs: number, read: TrackerOptions['read']) =>
    new Tracker({ source, surveyEveryMs, read }, cluster, context);
  const hasHooks = lifecycleHooks.length + launchHooks.length > 0;
  const everyMs = pollCloud ? pollInterval : Infinity;
  const groupsEveryMs = Math.min(everyMs, hasHooks ? pollsPerHookSurvey * pollInterval : Infinity);
  const scaleIns = new ScaleIns(aws, cluster, flags, context);
  const trackers = {
    warning: track(sources.warning, Infinity, readWarnings(aws, cluster, context.clock)),
    stateChange: track(sources.stateChange, everyMs, readInstanceStates(aws, cluster)),
    scheduledEvent: track(sources.scheduledEvent, everyMs, readScheduledEvents(aws)),
    scaleIn: track(sources.scaleIn, groupsEveryMs, (ask, signal) => scaleIns.read(ask, signal)),
  };

  const deliver: Deliver = (event) => {
    if (event.type === 'launch') {
      trackers.scaleIn.surveySoon();
      return () => true;
    }
    // A fresh warning can't wait for EC2. A late one may be of a machine that has since started again.
    const isFresh = event.type === 'warning' && context.clock.now() < event.at + warningMs;
    if (isFresh) return trackers.warning.add(event.id, event.notice);
    return trackers[event.type].confirm(event);
  };
  const queue = queueUrl === undefined ? undefined : new Queue(aws, queueUrl);

  await Promise.all(
    [
      queue && new QueueConsumer(queue, cluster, { deliver, dryRun }, context).run(),
      hasHooks ? scaleIns.hooks.run(() => trackers.scaleIn.pollSoon()) : undefined,
      ...Object.values(trackers).map((tracker) => tracker.run()),
    ].flatMap((task) => task ?? []),
  );
}
