import { setTimeout as sleep } from 'node:timers/promises';
import { startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import { conditionOf, scrape, startProgram, waitFor, type MetadataCall } from '@bellwether/testkit';
import { mainOf } from '../../setup/apps.js';
import { median, type Bench } from '../figure.ts';
import { imageNode } from './image-node.ts';
import { cpuMs, memoryMiB } from '../usage.ts';

const TRIALS = 25;
const SETTLE_MS = 60_000;
const IDLE_MS = 60_000;
/** As in the chart. The agent sets these itself, but only once Node has started. */
const CHART_NODE_FLAGS = ['--no-turbofan', '--no-maglev', '--optimize-for-size'];
/** The source that `--poll-interval` paces, and how often it is polled by default. */
const pace = {
  aws: { source: 'spot-instance-action', pollsPerHour: 14_400 },
  azure: { source: 'scheduled-events', pollsPerHour: 3600 },
};

interface Metadata {
  url: string;
  close: () => Promise<void>;
  giveNotice: () => unknown;
  /** Those that can see the notice. */
  polls: () => MetadataCall[];
}

const metadataOf = {
  async aws(): Promise<Metadata> {
    const { url, close, interrupt, calls } = await startAwsMetadata();
    const polls = () => calls().filter(({ target }) => target.startsWith('spot/'));
    return { url, close, polls, giveNotice: () => interrupt() };
  },
  async azure(requestsPerSecond = 5): Promise<Metadata> {
    const { url, close, schedule, calls } = await startAzureMetadata({ requestsPerSecond });
    return { url, close, polls: () => calls('events'), giveNotice: () => schedule('Preempt') };
  },
};

type Cloud = keyof typeof metadataOf;

/** An agent on the images' Node, with metrics on as in the chart, on a Node of its own. */
export async function startAgent(
  { plane, onCleanup }: Bench,
  cloud: Cloud,
  name: string,
  flags: readonly string[] = [],
  { requestsPerSecond, nodeFlags }: { requestsPerSecond?: number; nodeFlags?: string[] } = {},
) {
  const metadata = await metadataOf[cloud](requestsPerSecond);
  await plane.createNode(name);
  const program = startProgram(
    mainOf(cloud),
    [
      'agent',
      `--node-name=${name}`,
      `--kubeconfig=${await plane.nodeKubeconfig(name)}`,
      `--metadata-url=${metadata.url}`,
      '--listen=127.0.0.1:0',
      ...flags,
    ],
    { node: await imageNode(), nodeFlags },
  );
  const stop = () => program.stop().then(metadata.close);
  onCleanup(stop);
  await waitFor('the agent to poll', () => metadata.polls().length >= 2);
  return { program, metadata, stop };
}

/** Each trial has its own agent: a real one has polled for long, but marks once in its life. */
export async function noticeToMark(bench: Bench, cloud: Cloud): Promise<void> {
  const { plane, report } = bench;
  const markedAt = new Map<string, number>();
  bench.onCleanup(
    await plane.watch('/api/v1/nodes', ({ object }) => {
      const isMarked = conditionOf(object, 'Terminating')?.status === 'True';
      if (isMarked) markedAt.set(object.metadata.name, performance.now());
    }),
  );
  const seen = async (name: string) => {
    // Not polling yet keeps this process off the cores while the write is made.
    await sleep(1200);
    return waitFor(`${name} to be marked`, () => markedAt.get(name));
  };

  const agents = [];
  while (agents.length < TRIALS) {
    agents.push(await startAgent(bench, cloud, `marked-${agents.length}`));
  }
  await sleep(SETTLE_MS);

  const fromNotice: number[] = [];
  const fromPoll: number[] = [];
  for (const [trial, { metadata, stop }] of agents.entries()) {
    // Notices fall evenly over a second, and so over the time between two polls.
    await sleep(500 + (1000 * trial) / TRIALS);
    const noticedAt = performance.now();
    metadata.giveNotice();
    const at = await seen(`marked-${trial}`);
    fromNotice.push(at - noticedAt);
    fromPoll.push(at - (metadata.polls().find((poll) => poll.at >= noticedAt)?.at ?? NaN));
    await stop();
  }

  const targets = cloud === 'aws' ? { median: 250, worst: 600 } : undefined;
  const unit = 'ms';
  report({
    what: 'notice to mark, median',
    value: median(fromNotice),
    unit,
    atMost: targets?.median,
  });
  report({
    what: 'notice to mark, worst',
    value: Math.max(...fromNotice),
    unit,
    atMost: targets?.worst,
  });
  report({ what: 'poll to mark, median', value: median(fromPoll), unit });
}

const clouds = ['aws', 'azure'] as const;

export async function idleAgents(bench: Bench): Promise<void> {
  async function measure(cloud: Cloud, nodeFlags: string[]) {
    const { program } = await startAgent(bench, cloud, `${cloud}-${nodeFlags.length}`, [], {
      nodeFlags,
    });
    await sleep(SETTLE_MS);
    const before = cpuMs(program);
    await sleep(IDLE_MS);
    const agent = `${cloud} agent${nodeFlags.length > 0 ? " with the chart's Node flags" : ''}`;
    return { agent, cpu: (100 * (cpuMs(program) - before)) / IDLE_MS, ...memoryMiB(program) };
  }
  const agents = await Promise.all(
    clouds.flatMap((cloud) => [measure(cloud, []), measure(cloud, CHART_NODE_FLAGS)]),
  );
  for (const { agent, cpu, resident } of agents) {
    bench.report({ what: `${agent}, resident`, value: resident, unit: 'MiB', atMost: 65 });
    bench.report({ what: `${agent}, share of a core`, value: cpu, unit: '%', atMost: 1.5 });
  }
}

/** Plays a day's worth of polls at the shortest interval, or as many as fit into `limitMs`. */
export async function agedAgents(bench: Bench, limitMs = Infinity): Promise<void> {
  const agents = await Promise.all(
    clouds.map(async (cloud) => {
      const { program } = await startAgent(bench, cloud, cloud, ['--poll-interval=10ms'], {
        requestsPerSecond: Infinity,
      });
      const { source, pollsPerHour } = pace[cloud];
      const series = `bellwether_polls_total{source="${source}",result="ok"}`;
      const end = performance.now() + limitMs;
      let hours = 0;
      while (hours < 24 && performance.now() < end) {
        await sleep(5000);
        hours = ((await scrape(program))[series] ?? NaN) / pollsPerHour;
      }
      const { peak } = memoryMiB(program);
      await program.stop();
      return { cloud, hours, peak };
    }),
  );
  for (const { cloud, hours, peak } of agents) {
    const what = `${cloud} agent, peak in ${hours.toFixed(1)} hours' worth of polls`;
    // The target is a whole day's, so less cannot meet it.
    bench.report({ what, value: peak, unit: 'MiB', ...(hours >= 24 && { atMost: 80 }) });
  }
}
