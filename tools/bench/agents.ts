import { setTimeout as sleep } from 'node:timers/promises';
import { startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import { conditionOf, startProgram, waitFor, type MetadataCall } from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import { median, type Bench } from './figure.ts';
import { cpuMs, memoryMiB } from './usage.ts';

const TRIALS = 25;
const SETTLE_MS = 60_000;
const IDLE_MS = 60_000;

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
  async azure(): Promise<Metadata> {
    const { url, close, schedule, calls } = await startAzureMetadata({ requestsPerSecond: 5 });
    return { url, close, polls: () => calls('events'), giveNotice: () => schedule('Preempt') };
  },
};

type Cloud = keyof typeof metadataOf;

/** An agent at its default settings, with metrics on as in the chart, on a Node of its own. */
export async function startAgent(
  { plane, onCleanup }: Bench,
  cloud: Cloud,
  name: string,
  flags: readonly string[] = [],
) {
  const metadata = await metadataOf[cloud]();
  await plane.createNode(name);
  const program = startProgram(mainOf(cloud), [
    'agent',
    `--node-name=${name}`,
    `--kubeconfig=${await plane.nodeKubeconfig(name)}`,
    `--metadata-url=${metadata.url}`,
    '--listen=127.0.0.1:0',
    ...flags,
  ]);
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

export async function idleAgents(bench: Bench): Promise<void> {
  const agents = await Promise.all(
    (['aws', 'azure'] as const).map(async (cloud) => {
      const { program } = await startAgent(bench, cloud, cloud);
      await sleep(SETTLE_MS);
      const before = cpuMs(program);
      await sleep(IDLE_MS);
      return { cloud, cpu: (100 * (cpuMs(program) - before)) / IDLE_MS, ...memoryMiB(program) };
    }),
  );
  for (const { cloud, cpu, resident } of agents) {
    bench.report({ what: `${cloud} agent, resident`, value: resident, unit: 'MiB', atMost: 70 });
    bench.report({ what: `${cloud} agent, share of a core`, value: cpu, unit: '%', atMost: 1.5 });
  }
}
