import { hostname } from 'node:os';
import { KubeClient } from '../kube/client.ts';
import { EventRecorder } from '../kube/events.ts';
import { WatchCache, type WatchOptions } from '../kube/watch-cache.ts';
import { Metrics } from '../runtime/metrics.ts';
import type { Context } from '../util/context.ts';
import { NodeReporter } from './node-reporter.ts';
import { nodes, nodeSchema, type Node } from './node.ts';
import { Poller } from './notices/poller.ts';
import type { ActionOptions } from './options.ts';

export type AgentParts = Awaited<ReturnType<typeof assembleAgent>>;

/** What both kinds of agent are made of, for the life of the process. */
export async function assembleAgent(
  flags: ActionOptions & { kubeconfig: string | undefined },
  watch: Pick<WatchOptions<Node>, 'fieldSelector'>,
  context: Context,
) {
  const client = await KubeClient.connect(flags.kubeconfig, context.clock);
  const metrics = new Metrics();
  const events = new EventRecorder(client, 'bellwether-agent', context);
  return {
    flags,
    metrics,
    events,
    /** For marks, which never wait for a socket behind a drain. */
    client,
    actionClient: client.withOwnSockets(),
    nodes: new WatchCache(client.withOwnSockets(), {
      resource: nodes,
      schema: nodeSchema,
      ...watch,
    }),
    reporter: new NodeReporter(events, metrics, context.log),
    poller: new Poller(metrics),
    ownPod: flags.ownPod ?? `${client.namespace}/${hostname()}`,
  };
}
