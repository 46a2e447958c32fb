import {
  Fleet,
  type Cluster,
  type FleetContext,
  type FleetOptions,
  type Hint,
  type NoticeKind,
  type Source,
} from '@bellwether/core/provider';
import type { Ec2 } from '../queries/fleet.ts';
import type { Queue } from '../queries/queue.ts';
import type { AwsCoordinatorFlags } from './flags.ts';
import { QueueConsumer, type Deliver } from './queue/consumer.ts';
import { downStates, readInstanceStates } from './sources/instance-state.ts';
import { backoffOf, Schedule } from './sources/polling.ts';
import { ScaleIns, type Lasting } from './sources/scale-ins.ts';
import { readScheduledEvents } from './sources/scheduled-events.ts';
import { readWarnings, warningMs } from './sources/warnings.ts';

/** With a queue alone: so that a lost message leaves no hook hanging, and no event unmarked. */
const pollsPerList = { groups: 6, scheduledEvents: 30 };

/** The names are those of the annotations on Nodes, and labels of metrics. */
export function sourcesFor({ pollInterval }: AwsCoordinatorFlags, now: () => number) {
  const source = (name: string, ...kinds: NoticeKind[]): Source => ({
    name,
    kinds,
    intervalMs: pollInterval,
    timeoutMs: 120_000,
    now,
  });
  return {
    warning: source('ec2-warnings', 'termination', 'rebalance'),
    stateChange: source('ec2-state', 'termination'),
    scheduledEvent: source('ec2-scheduled-events', 'maintenance'),
    scaleIn: source('ec2-auto-scaling', 'termination', 'maintenance'),
  };
}

export interface Aws extends Lasting {
  ec2: Pick<Ec2, keyof Ec2>;
  queue: Pick<Queue, keyof Queue> | undefined;
  flags: AwsCoordinatorFlags;
  sources: ReturnType<typeof sourcesFor>;
}

/** `--poll-cloud`, `--queue-url` and the hooks, for one time that this process leads. */
export async function watchAws(aws: Aws, cluster: Cluster, context: FleetContext): Promise<void> {
  const { ec2, queue, flags, sources } = aws;
  const { pollCloud, pollInterval, lifecycleHooks, launchHooks, dryRun } = flags;
  const { clock } = context;
  const every = (polls: number) => new Schedule(pollCloud ? 0 : polls, pollInterval, clock);
  const track = <Told extends Hint>(options: FleetOptions<Told>) =>
    new Fleet({ ...options, backoff: backoffOf(options.source) }, cluster, context);
  const warnings = track({
    source: sources.warning,
    read: readWarnings(ec2, cluster, clock),
    remembers: true,
  });
  const fleets = {
    stateChange: track({ source: sources.stateChange, read: readInstanceStates(ec2, cluster) }),
    scheduledEvent: track({
      source: sources.scheduledEvent,
      read: readScheduledEvents(ec2, cluster, every(pollsPerList.scheduledEvents)),
    }),
  };
  const scaleIns = new ScaleIns(sources.scaleIn, aws, cluster, context);

  /** Apart from the source's own polls, so that a list that fails holds up no instance that we know of. */
  const survey = (
    source: Source,
    schedule: Schedule,
    list: (signal: AbortSignal) => Promise<void>,
  ) => {
    const poll = async (signal: AbortSignal) => {
      if (schedule.isDue) await schedule.read(() => list(signal));
    };
    const polled = { ...source, name: `${source.name}-list`, backoff: backoffOf(source), poll };
    return cluster.poll(polled, () => undefined);
  };
  const findStopped = async (signal: AbortSignal) => {
    for (const { id, state } of await ec2.inStates(downStates, signal)) {
      if (downStates.includes(state) && cluster.machine(id)) fleets.stateChange.ask(id);
    }
  };

  const deliver: Deliver = (event) => {
    if (event.type === 'lifecycle') return scaleIns.expect(event);
    if (event.type !== 'warning') {
      // A Node that comes later is of an instance that runs, and a list finds its events.
      return cluster.machine(event.id) ? fleets[event.type].confirm(event) : () => true;
    }
    // A fresh warning can't wait for EC2. A late one may be of a machine that has since started again.
    const freshUntil = event.at + warningMs;
    const isPosted =
      clock.now() < freshUntil ? warnings.add(event.id, event.notice) : warnings.confirm(event);
    // Its Node may be about to register, perhaps with another leader.
    return () => isPosted() && (!!cluster.machine(event.id) || clock.now() >= freshUntil);
  };

  const listsGroups = pollCloud || lifecycleHooks.length + launchHooks.length > 0;
  await Promise.all(
    [
      queue && new QueueConsumer(queue, cluster, { deliver, dryRun }, context).run(),
      pollCloud && survey(sources.stateChange, every(0), findStopped),
      listsGroups &&
        survey(sources.scaleIn, every(pollsPerList.groups), (signal) => scaleIns.survey(signal)),
      ...[warnings, scaleIns.fleet, ...Object.values(fleets)].map((fleet) => fleet.run()),
    ].flatMap((task) => task || []),
  );
}
