import {
  clusterFlags,
  configMaps,
  connectTo,
  defineCommand,
  describePause,
  duration,
  hasAnnotation,
  listAll,
  listSome,
  nodes,
  nodeSchema,
  pathOf,
  pauseAnnotation,
  pauseConfigMap,
  pauseConfigMapSchema,
  pauseData,
  pauseInForce,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import { readNode } from './nodes.ts';
import { failedTo, printWarning, say } from './print.ts';
import { reasonFlag } from './requests/flags.ts';

const maxPauseMs = 8760 * 3_600_000;
const pausePath = pathOf(configMaps, pauseConfigMap);
const nodeArgument = { usage: '[node]', help: "the Node's name; else the whole cluster" };

export const readClusterPause = async (client: KubeClient) =>
  pauseConfigMapSchema.optional().parse(await client.getIfPresent(pausePath));

async function annotate(client: KubeClient, { metadata }: Node, text: string | null) {
  const patch = { metadata: { uid: metadata.uid, annotations: { [pauseAnnotation]: text } } };
  return nodeSchema.parse(await client.patch(pathOf(nodes, metadata), 'merge', patch));
}

export const pause = defineCommand({
  name: 'pause',
  summary: 'hold the drains that can wait, running ones too, in the cluster or on one Node',
  arguments: nodeArgument,
  example: '--for 2h --reason "release freeze"',
  flags: {
    for: {
      help: 'how long it lasts; it replaces an earlier pause',
      value: 'duration',
      schema: duration('1s').refine((ms) => ms <= maxPauseMs, 'must be at most 8760h'),
    },
    reason: reasonFlag,
    ...clusterFlags,
  },
  async run(flags, { clock }, [name] = []) {
    const client = await connectTo(flags, clock);
    const write = async () => {
      // The first reply also tells the API server's time.
      const node = name === undefined ? undefined : await readNode(client, name);
      const earlier = node ?? (await readClusterPause(client));
      const wanted = { until: client.serverClock.now() + flags.for, reason: flags.reason ?? '' };
      const data = pauseData(wanted);
      const all = pathOf(configMaps, { namespace: pauseConfigMap.namespace });
      if (node) await annotate(client, node, JSON.stringify(data));
      else if (earlier) await client.patch(pausePath, 'merge', { data });
      else await client.create(all, { metadata: pauseConfigMap, data });
      say(`${node ? `Node ${name}` : 'The cluster'}: ${describePause(wanted)}`);
      say('A termination still drains, and a pod still leaves at its last safe moment.');
      say(`To end it sooner: bellwether resume ${name ?? ''}`);
      return 0;
    };
    return write().catch(failedTo('pause'));
  },
});

async function resumeNode(client: KubeClient, name: string): Promise<number> {
  const before = await readNode(client, name);
  const wasPaused = hasAnnotation(before, pauseAnnotation);
  const node = wasPaused ? await annotate(client, before, null) : before;
  say(`Node ${name}: ${wasPaused ? 'Its pause is lifted.' : 'It had no pause to lift.'}`);
  const cluster = await readClusterPause(client);
  const now = client.serverClock.now();
  const [own, all] = [node.pause, cluster?.pause].map((one) => pauseInForce([one], now));
  if (own) say(`It is still held. ${describePause(own)}`);
  if (all) say(`The whole cluster is still held. ${describePause(all)}`);
  return 0;
}

async function resumeCluster(client: KubeClient, signal: AbortSignal): Promise<number> {
  const stored = await readClusterPause(client);
  if (stored) await client.delete(pausePath, {});
  say(`The cluster: ${stored ? 'Its pause is lifted.' : 'It had no pause to lift.'}`);
  const all = await listAll(client, { resource: nodes }, nodeSchema, signal, printWarning);
  const now = client.serverClock.now();
  const held = all.flatMap((node) => (pauseInForce([node.pause], now) ? node.metadata.name : []));
  if (held.length > 0) say(`Still paused by themselves: ${listSome(held)}.`);
  return 0;
}

export const resume = defineCommand({
  name: 'resume',
  summary: 'end the pause of the cluster, or of one Node',
  arguments: nodeArgument,
  example: 'worker-3',
  flags: clusterFlags,
  async run(flags, { clock, signal }, [name] = []) {
    const client = await connectTo(flags, clock);
    const resuming = name === undefined ? resumeCluster(client, signal) : resumeNode(client, name);
    return resuming.catch(failedTo('resume'));
  },
});
