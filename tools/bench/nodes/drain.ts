import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBudget, createPod, keepWatching, startChild, waitFor } from '@bellwether/testkit';
import { startAgent } from './agents.ts';
import { median, type Bench } from '../figure.ts';
import { inParallel } from '../site.ts';
import { memoryMiB } from '../usage.ts';

const ROUNDS = 3;
const AWS_POLL_MS = 250;
const AZURE_NOTICE_MS = 30_000;
const REFUSING_MS = 60_000;
const SPINNERS_PER_CORE = 2;
const DRAIN = ['--action=drain'];

type FullNode = Awaited<ReturnType<typeof fullNode>>;

/** Pods under one budget, bound to a Node of that name, and a watch that tells when each is evicted. */
async function fullNode(
  { plane, onCleanup }: Bench,
  name: string,
  { count, allowed = count, padding = 0 }: { count: number; allowed?: number; padding?: number },
) {
  const namespace = await plane.createNamespace();
  const pod = {
    namespace,
    nodeName: name,
    owner: 'ReplicaSet',
    labels: { app: 'web' },
    annotations: { padding: 'x'.repeat(padding) },
  };
  await inParallel(count, (index) => createPod(plane, `web-${index}`, pod));
  await (await createBudget(plane, { namespace, app: 'web' })).allow(allowed);

  const path = `/api/v1/namespaces/${namespace}/pods`;
  const evictedAt = new Map<string, number>();
  onCleanup(
    await keepWatching(plane, path, ({ object: { metadata } }) => {
      const isNews = 'deletionTimestamp' in metadata && !evictedAt.has(metadata.name);
      if (isNews) evictedAt.set(metadata.name, performance.now());
    }),
  );
  return {
    name,
    path,
    /** The time to the last eviction, or NaN if some were not made within the limit. */
    async measure(begin: () => unknown, limitMs = 90_000) {
      const beganAt = performance.now();
      const begun = begin();
      const isOver = () => evictedAt.size === count || performance.now() > beganAt + limitMs;
      await waitFor('the evictions', isOver, { timeoutMs: 2 * limitMs });
      await begun;
      const times = [...evictedAt.values()].map((at) => at - beganAt).filter((ms) => ms <= limitMs);
      const late = count - times.length;
      return { late, seconds: late > 0 ? NaN : Math.max(...times) / 1000 };
    },
  };
}

/** Lists the pods and evicts one at a time, as the node, on a connection that is already open. */
async function bareClient({ plane }: Bench, { name, path }: FullNode, limitMs = Infinity) {
  await plane.createNode(name);
  const client = await plane.clientFor({ user: `system:node:${name}`, groups: ['system:nodes'] });
  await client.get(`/api/v1/nodes/${name}`);
  return async () => {
    const until = performance.now() + limitMs;
    const { items } = await client.get<{ items: { metadata: { name: string } }[] }>(
      `/api/v1/pods?fieldSelector=spec.nodeName=${name}`,
    );
    for (const { metadata } of items) {
      if (performance.now() > until) return;
      const eviction = { apiVersion: 'policy/v1', kind: 'Eviction' };
      const body = { ...eviction, metadata: { name: metadata.name } };
      await client.create(`${path}/${metadata.name}/eviction`, body);
    }
  };
}

async function underOneBudget(bench: Bench): Promise<void> {
  const { plane, report } = bench;
  const count = 110;
  const bare: number[] = [];
  const ours: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const reference = await fullNode(bench, `bare-${round}`, { count });
    const node = await fullNode(bench, `agent-${round}`, { count });
    const { metadata, stop } = await startAgent(bench, 'aws', node.name, DRAIN);
    bare.push((await reference.measure(await bareClient(bench, reference))).seconds);
    ours.push((await node.measure(metadata.giveNotice)).seconds);
    await stop();
  }
  const atMost = Number((AWS_POLL_MS / 1000 + 1.2 * median(bare)).toFixed(2));
  const unit = 's';
  report({ what: '110 pods, notice to last eviction', value: median(ours), unit, atMost });
  report({ what: '110 pods, a bare client', value: median(bare), unit });

  const node = await fullNode(bench, 'kubectl', { count });
  await plane.createNode(node.name);
  const env = { HOME: plane.dir, KUBECONFIG: plane.kubeconfig };
  let kubectl: ReturnType<typeof startChild> | undefined;
  const { seconds } = await node.measure(() => {
    kubectl = startChild(plane.kubectlPath, ['drain', node.name], { env });
  });
  // It would wait for ever for the pods to go, since no kubelet runs.
  kubectl?.kill();
  report({ what: '110 pods, kubectl drain', value: seconds, unit });
}

async function onBusyMachine(bench: Bench): Promise<void> {
  const count = 250;
  const reference = await fullNode(bench, 'busy-bare', { count });
  const node = await fullNode(bench, 'busy-agent', { count });
  const evictAll = await bareClient(bench, reference, AZURE_NOTICE_MS);
  const { metadata, stop } = await startAgent(bench, 'azure', node.name, DRAIN);

  const spinners = Array.from({ length: SPINNERS_PER_CORE * availableParallelism() }, () =>
    startChild('/bin/sh', ['-c', 'while :; do :; done']),
  );
  const bare = await reference.measure(evictAll, AZURE_NOTICE_MS);
  const ours = await node.measure(metadata.giveNotice, AZURE_NOTICE_MS);
  for (const spinner of spinners) spinner.kill();
  await stop();

  for (const [who, { late, seconds }, atMost] of [
    ['the agent', ours, bare.late === 0 ? 0 : undefined],
    ['a bare client', bare, undefined],
  ] as const) {
    const what = `250 pods, busy machine, ${who}`;
    bench.report({ what: `${what}: not told in 30 s`, value: late, unit: 'pods', atMost });
    if (late === 0) bench.report({ what: `${what}: last eviction`, value: seconds, unit: 's' });
  }
}

async function underRefusingBudget(bench: Bench): Promise<void> {
  const { plane, report } = bench;
  const refusals = async () => {
    const metrics = await plane.kubectl(['get', '--raw', '/metrics']);
    const series = /^apiserver_request_total\{code="429".*subresource="eviction".* (\S+)$/gm;
    return [...metrics.matchAll(series)].reduce((sum, [, count]) => sum + Number(count), 0);
  };
  const node = await fullNode(bench, 'refusing', { count: 250, allowed: 0, padding: 10_000 });
  const { program, metadata } = await startAgent(bench, 'aws', node.name, DRAIN);
  const before = await refusals();
  metadata.giveNotice();
  await sleep(REFUSING_MS);

  const what = '250 pods of 10 KB, refused for 60 s';
  const { peak } = memoryMiB(program);
  report({ what: `${what}: peak memory`, value: peak, unit: 'MiB', atMost: 100 });
  // An agent that has asked for nothing has measured nothing.
  const value = (await refusals()) - before || NaN;
  report({ what: `${what}: refusals`, value, unit: '', atMost: 500 });
}

export async function drain(bench: Bench): Promise<void> {
  await underOneBudget(bench);
  await onBusyMachine(bench);
  await underRefusingBudget(bench);
}
