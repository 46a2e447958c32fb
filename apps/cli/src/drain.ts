import {
  clusterFlags,
  connectTo,
  defineCommand,
  describeDowntime,
  drainRequestNotice,
  isDrainRequest,
  isFromPerson,
  listSome,
  switchFlag,
  UsageError,
  type Context,
  type FlagValues,
  type KubeClient,
  type Node,
  type NoticeRecord,
} from '@bellwether/core/internal';
import { readCluster } from './assess/cluster.ts';
import { printAssessment } from './assess/report.ts';
import { assess } from './assess/risks.ts';
import { chooseNodes, readNode, selectorFlag } from './nodes.ts';
import { failedTo, printError, printWarning, say } from './print.ts';
import { confirm, reasonFlag, requestFlags } from './requests/flags.ts';
import { Follower, withdraw } from './requests/follower.ts';
import { admitLosses, podsToLose } from './requests/losses.ts';
import { isOpen, isStanding, type Progress } from './requests/progress.ts';

const drainFlags = {
  selector: selectorFlag,
  reason: reasonFlag,
  now: switchFlag('do not wait for a maintenance window; it still waits for its turn'),
  ...requestFlags,
  cancel: switchFlag('withdraw the request or the drill, whether it waits or has begun'),
  ...clusterFlags,
};

type DrainFlags = FlagValues<typeof drainFlags>;

export const drain = defineCommand({
  name: 'drain',
  summary:
    'drain Nodes for your own work, in turns and with replacements first; exits 0 if all drained with no downtime, else 1',
  arguments: { usage: '[node...]', help: "the Nodes' names, unless --selector is given" },
  example: '-l pool=web --reason "kernel patch"',
  flags: drainFlags,
  async run(flags, context, names = []) {
    const { selector } = flags;
    if (names.length === 0 && !selector) throw new UsageError('Name a Node, or give --selector.');
    const client = await connectTo(flags, context.clock);
    return chooseNodes(client, { names, selector }, context.signal)
      .then((nodes) => (flags.cancel ? cancel(client, nodes) : ask(client, nodes, flags, context)))
      .catch(failedTo('drain'));
  },
});

const namesOf = (nodes: readonly Node[]) => nodes.map(({ metadata }) => metadata.name);

async function cancel(client: KubeClient, nodes: readonly Node[]): Promise<number> {
  for (const name of namesOf(nodes)) {
    const ended = await withdraw(client, name, isFromPerson);
    say(`${name}: ${ended.length > 0 ? 'Withdrawn.' : 'It has no request to withdraw.'}`);
  }
  return 0;
}

/** A request that stands keeps its identity, and so its turn or its place in the queue. */
function noticeFor(node: Node, flags: DrainFlags, now: number): NoticeRecord {
  const { reason, force: forGood, now: ignoresWindows } = flags;
  const fresh = drainRequestNotice({ since: now, reason, forGood, ignoresWindows });
  const standing = node.notices?.find((one) => isDrainRequest(one) && isStanding(one, node, now));
  if (!standing) return fresh;
  const { description } = reason ? fresh : standing;
  return {
    ...standing,
    description,
    forGood,
    ignoresWindows: ignoresWindows || standing.ignoresWindows,
  };
}

async function ask(client: KubeClient, nodes: Node[], flags: DrainFlags, context: Context) {
  const { signal } = context;
  const cluster = await readCluster(client, signal);
  printAssessment(assess(cluster, nodes, Infinity, client.serverClock.now()));
  const losses = nodes.flatMap((node) => podsToLose(node, cluster.byNode.get(node.metadata.name)));
  admitLosses(losses, flags.force);
  const warning = `This evicts the pods of ${listSome(namesOf(nodes))}\nat ${client.server}`;
  if (!flags.yes && !(await confirm(warning, signal))) return 1;

  const follower = new Follower(client, context);
  await follower.start(flags);
  const made = new Set<string>();
  let hasFailed = false;
  for (const name of namesOf(nodes)) {
    if (signal.aborted) break;
    try {
      // Again, since a person may have taken a while to answer.
      const node = await readNode(client, name);
      const now = client.serverClock.now();
      const notice = noticeFor(node, flags, now);
      await follower.request(node, notice);
      if (notice.since === now) made.add(name);
    } catch (error) {
      printError(`Cannot ask for a drain of ${name}`, error);
      hasFailed = true;
    }
  }
  const untaken = await follower.awaitTakers();
  if (untaken.length > 0) {
    const why = signal.aborted
      ? 'Interrupted'
      : 'Nothing drains here: it takes a coordinator of this version, or an agent whose action is drain, without --dry-run';
    printWarning(`${why}. The request is withdrawn from ${listSome(untaken)}, with no trace left`);
  }
  if (follower.progress.size === 0) return 1;

  explain(follower.progress, flags);
  if (flags.wait) {
    await follower.follow((name, progress) => {
      const { isGood, words } = outcomeOf(name, progress, client.serverClock.now());
      for (const line of words) say(`${name}: ${line}`);
      hasFailed ||= !isGood;
    });
  }
  if (signal.aborted) await leave(follower, made);
  return hasFailed || untaken.length > 0 || signal.aborted ? 1 : 0;
}

function explain(progress: ReadonlyMap<string, Progress>, { wait }: DrainFlags): void {
  const [only = '', second] = progress.keys();
  const node = second ? 'NODE' : only;
  say(`Asked for a drain of ${listSome([...progress.keys()])}.`);
  if ([...progress.values()].some(({ notice }) => !notice.waitsForTurn)) {
    say('An agent drains alone here: it takes no turns, and starts no replacement first.');
  }
  say(`When your work on it is done: kubectl uncordon ${node}`);
  say(`To withdraw the request: bellwether drain --cancel ${node}`);
  say(
    wait
      ? 'Ctrl-C withdraws it too while it waits, but stops no drain that has begun.'
      : 'To follow it: bellwether status --watch',
  );
}

function outcomeOf(name: string, { stage, record }: Progress, now: number) {
  if (!record?.verdict) {
    return { isGood: false, words: ['The request was ended before the Node had drained.'] };
  }
  const { reason, message } = record.verdict;
  const downtime = describeDowntime(record.moved, now);
  const words = [
    [message, record.drainer === 'agent' && downtime].filter(Boolean).join(' '),
    ...(stage === 'done' ? [`It keeps its turn until: kubectl uncordon ${name}`] : []),
  ];
  return { isGood: reason === 'Drained' && !downtime, words };
}

/** No drain that this command asked for may begin once nobody is watching. */
async function leave(follower: Follower, made: ReadonlySet<string>): Promise<void> {
  for (const [name, progress] of [...follower.progress].filter(([, one]) => isOpen(one))) {
    const isWithdrawn = made.has(name) && progress.stage === 'waiting';
    if (isWithdrawn) await follower.withdraw(name);
    const stands = `The request stands. To end it: bellwether drain --cancel ${name}`;
    say(`${name}: ${isWithdrawn ? 'The request is withdrawn.' : stands}`);
  }
}
