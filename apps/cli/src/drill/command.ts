import { createInterface } from 'node:readline';
import {
  clusterFlags,
  connectTo,
  defineCommand,
  drillObstacle,
  drillOf,
  drillPatch,
  duration,
  isDrillOvertaken,
  isDrillTaken,
  nodes,
  nodeSchema,
  pathOf,
  shownDrain,
  styleFor,
  switchFlag,
  timestamp,
  UsageError,
  type Context,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { printError, printWarning } from '../print-error.ts';
import { DrillFollower } from './follow.ts';
import { describeDrill } from './report.ts';

const agentAnswersWithinMs = 10_000;
const maxDrillMs = 3_600_000;

const say = (line: string) => process.stdout.write(`${line}\n`);

export const drill = defineCommand({
  name: 'drill',
  summary:
    'give a Node a practice notice, which really evicts its pods; exits 0 if it drained in time, else 1',
  arguments: { usage: '<node>', help: "the Node's name" },
  example: 'worker-3 --in 30s',
  flags: {
    in: {
      help: 'the time to the deadline, at which the agent undoes the drill',
      value: 'duration',
      default: '2m',
      schema: duration('5s').refine((ms) => ms <= maxDrillMs, 'must be at most 1h'),
    },
    yes: { ...switchFlag('do not ask first'), short: 'y' },
    wait: {
      help: 'follow the drain and report on it, unless false',
      schema: z.stringbool({ error: 'must be true or false' }).default(true),
    },
    ...clusterFlags,
  },
  async run(flags, context, [name = ''] = []) {
    const client = await connectTo(flags, context.clock);
    try {
      await readForDrill(client, name, context);
      if (!flags.yes && !(await confirm(name, client.server, context.signal))) return 1;
      return await runDrill(client, name, flags, context);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      printError(`Cannot drill Node ${name}`, error);
      return 1;
    }
  },
});

async function readForDrill(client: KubeClient, name: string, { clock }: Context): Promise<Node> {
  const node = nodeSchema.optional().parse(await client.getIfPresent(pathOf(nodes, { name })));
  if (!node) throw new UsageError(`${client.server} has no Node ${name}.`);
  const obstacle = drillObstacle(node, clock.now());
  if (obstacle) throw new UsageError(`Node ${name} ${obstacle}, so it cannot have a drill now.`);
  return node;
}

async function confirm(name: string, server: string, signal: AbortSignal): Promise<boolean> {
  process.stderr.write(
    `If its agent drains, this evicts the pods of Node ${name}\nat ${server}. Go on? [y/N] `,
  );
  for await (const answer of createInterface({ input: process.stdin, signal })) {
    if (/^y(es)?$/i.test(answer.trim())) return true;
    printWarning('Nothing was done');
    return false;
  }
  process.stderr.write('\n');
  if (signal.aborted) return false;
  throw new UsageError('No answer came. Give --yes to go on without one.');
}

async function runDrill(
  client: KubeClient,
  name: string,
  flags: { in: number; wait: boolean },
  context: Context,
): Promise<number> {
  const { clock, signal } = context;
  const follower = new DrillFollower(client, name, context);
  await follower.start({ withPods: flags.wait });
  // Again, since a person may have taken a while to answer.
  const node = await readForDrill(client, name, context);
  const startedAt = clock.now();
  // A Node keeps times to the second.
  const deadline = Math.round((startedAt + flags.in) / 1000) * 1000;
  const path = pathOf(nodes, { name });
  await client.patch(path, 'merge', drillPatch(node, { since: startedAt, deadline }));

  const taken = await follower.until(
    startedAt + Math.min(agentAnswersWithinMs, flags.in),
    (latest) => {
      const notice = drillOf(latest);
      return notice && isDrillTaken(notice) ? notice : undefined;
    },
  );
  if (!taken) {
    const latest = nodeSchema.parse(await client.get(path));
    const notice = drillOf(latest);
    if (notice && !isDrillTaken(notice))
      await client.patch(path, 'merge', drillPatch(latest, undefined));
    printWarning(
      'No agent took up the drill. Check that one of this version serves the Node without --dry-run (in the Helm chart: agent.dryRun), and your clock',
    );
    return 1;
  }

  say(`The drill has begun. The agent undoes it at ${timestamp(deadline)}.`);
  if (!flags.wait) return 0;
  if (taken.action !== 'drain') {
    say(`The agent's --action is ${taken.action}, so a real notice would move no pod.`);
    say('In the Helm chart: agent.action.');
    return 1;
  }
  const drainedAt = await follower.until(deadline, (latest) => {
    if (isDrillOvertaken(latest)) return 'overtaken';
    return shownDrain(latest)?.reason === 'PodsEvicted' ? clock.now() : undefined;
  });
  if (signal.aborted) return 1;
  if (drainedAt === 'overtaken') {
    printWarning(`A real notice has taken over from the drill. See "bellwether status ${name}"`);
    return 1;
  }
  // The agent knows best which pods stay, such as its own.
  const pods = (await follower.pods(startedAt)).filter(
    ({ goneAt, evictedAt }) => drainedAt === undefined || (goneAt ?? evictedAt) !== undefined,
  );
  const { color, columns = 80 } = styleFor(process.stdout);
  process.stdout.write(
    describeDrill({ node: name, startedAt, deadline, drainedAt, pods }, { color, columns }),
  );
  return drainedAt === undefined ? 1 : 0;
}
