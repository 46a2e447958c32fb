import {
  clusterFlags,
  connectTo,
  defineCommand,
  describeDowntime,
  drillNotice,
  duration,
  styleFor,
  timestamp,
  UsageError,
  type Context,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import { readNode } from '../nodes.ts';
import { failedTo, printWarning, say } from '../print.ts';
import { confirm, requestFlags } from '../requests/flags.ts';
import { Follower } from '../requests/follower.ts';
import { admitLosses, podsToLose, readPods } from '../requests/losses.ts';
import type { Progress } from '../requests/progress.ts';
import { PodHistories } from './pods.ts';
import { describeDrill } from './report.ts';
import { drillObstacle, undrainedNotices } from './request.ts';

const maxDrillMs = 3_600_000;
/** Two programs know the API server's time only this well. */
const clockSlackMs = 3000;

export const drill = defineCommand({
  name: 'drill',
  summary:
    'give a Node a practice notice, which really evicts its pods; exits 0 if it drained in time with no downtime, else 1',
  arguments: { usage: '<node>', help: "the Node's name" },
  example: 'worker-3 --in 30s',
  flags: {
    in: {
      help: 'the time from its turn to the deadline, at which the node is uncordoned',
      value: 'duration',
      default: '2m',
      schema: duration('5s').refine((ms) => ms <= maxDrillMs, 'must be at most 1h'),
    },
    ...requestFlags,
    ...clusterFlags,
  },
  async run(flags, context, [name = ''] = []) {
    const client = await connectTo(flags, context.clock);
    const ask = async () => {
      const node = await readForDrill(client, name);
      admitLosses(podsToLose(node, await readPods(client, node, context.signal)), flags.force);
      const warning = `If its agent drains, this evicts the pods of Node ${name}\nat ${client.server}`;
      if (!flags.yes && !(await confirm(warning, context.signal))) return 1;
      return runDrill(client, name, flags, context);
    };
    return ask().catch(failedTo(`drill Node ${name}`));
  },
});

async function readForDrill(client: KubeClient, name: string): Promise<Node> {
  const node = await readNode(client, name);
  const obstacle = drillObstacle(node, client.serverClock.now());
  if (obstacle) throw new UsageError(`Node ${name} ${obstacle}, so it cannot have a drill now.`);
  return node;
}

async function runDrill(
  client: KubeClient,
  name: string,
  flags: { in: number; wait: boolean; force: boolean },
  context: Context,
): Promise<number> {
  const { signal } = context;
  const follower = new Follower(client, context);
  const histories = new PodHistories(client, name);
  follower.pods.onChange(signal, (_, change) => histories.onChange(change));
  await follower.start(flags);
  // Again, since a person may have taken a while to answer.
  const node = await readForDrill(client, name);
  // A Node keeps times to the second.
  const since = Math.round(client.serverClock.now() / 1000) * 1000;
  const deadline = since + flags.in;
  await follower.request(node, drillNotice({ since, deadline, forGood: flags.force }));
  await follower.awaitTakers();
  const { notice } = follower.progress.get(name) ?? {};
  if (!notice) {
    printWarning(
      signal.aborted
        ? 'The drill is withdrawn'
        : 'No agent took up the drill. Check that one of this version serves the Node without --dry-run (in the Helm chart: agent.dryRun)',
    );
    return 1;
  }

  say(
    notice.deadline === undefined
      ? `The drill takes a turn, and has its ${flags.in / 1000}s from then.`
      : `The drill has begun. It ends at ${timestamp(deadline)}.`,
  );
  say(`To end it sooner: bellwether drain --cancel ${name}`);
  undrainedNotices(notice).forEach(say);
  if (!flags.wait) return 0;
  if (notice.action !== 'drain') return 1;

  await follower.follow();
  const progress = follower.progress.get(name);
  if (progress?.stage === 'waiting') {
    await follower.withdraw(name);
    say('The drill had not begun, and is withdrawn.');
  }
  return progress && !signal.aborted ? report(progress) : 1;

  async function report({ stage, notice, record, drainedAt }: Progress): Promise<number> {
    const now = client.serverClock.now();
    const startedAt = record?.since ?? since;
    const endsAt = notice.deadline ?? startedAt + flags.in;
    if (stage === 'overtaken') {
      printWarning(`A real notice has taken over from the drill. See "bellwether status ${name}"`);
      return 1;
    }
    if (!record || (drainedAt === undefined && now < endsAt - clockSlackMs)) {
      printWarning(`The drill ended before it had ${record ? 'had its time' : 'begun to drain'}`);
      return 1;
    }
    // The drainer knows best which pods stay, such as its own.
    const pods = (await histories.all(startedAt, signal)).filter(
      ({ goneAt, evictedAt }) => drainedAt === undefined || (goneAt ?? evictedAt) !== undefined,
    );
    const downtime = describeDowntime(record.moved, now);
    const { color, columns = 80 } = styleFor(process.stdout);
    const result = { node: name, startedAt, deadline: endsAt, drainedAt, downtime, pods };
    process.stdout.write(describeDrill(result, { color, columns }));
    return drainedAt === undefined || downtime ? 1 : 0;
  }
}
