import { hostname } from 'node:os';
import { connectTo, type ClusterOptions } from '../kube/client.ts';
import { EventRecorder } from '../kube/events.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import type { Metrics } from '../runtime/metrics.ts';
import type { Context } from '../util/context.ts';
import { NodeReporter } from './node-reporter.ts';
import { nodes, nodeSchema } from './node.ts';
import { Poller } from './notices/poller.ts';
import type { ActionOptions } from './options.ts';

export type AgentParts = Awaited<ReturnType<typeof assembleAgent>>;

/** What an agent and a coordinator are made of, for the life of the process. */
export async function assembleAgent(
  flags: ActionOptions & ClusterOptions,
  {
    component,
    metrics,
    fieldSelector,
  }: { component: string; metrics: Metrics; fieldSelector?: string },
  context: Context,
) {
  const client = await connectTo(flags, context.clock);
  const events = new EventRecorder(client, component, context);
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
      fieldSelector,
    }),
    reporter: new NodeReporter(events, metrics, context.log),
    poller: new Poller(metrics),
    ownPod: flags.ownPod ?? `${client.namespace}/${hostname()}`,
  };
}
