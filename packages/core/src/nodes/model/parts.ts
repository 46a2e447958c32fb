import { hostname } from 'node:os';
import type { KubeClient } from '../../kube/client.ts';
import type { EventRecorder } from '../../kube/events.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import type { Metrics } from '../../runtime/metrics.ts';
import { Poller } from '../../runtime/poller.ts';
import type { Logger } from '../../util/logger.ts';
import { nodes, nodeSchema } from './node.ts';
import type { ActionOptions } from './options.ts';
import { NodeReporter } from './reporter.ts';

export type AgentParts = ReturnType<typeof assembleAgent>;

/** What an agent and a coordinator are made of, for the life of the process. */
export function assembleAgent(
  { client, events, metrics }: { client: KubeClient; events: EventRecorder; metrics: Metrics },
  flags: ActionOptions & { nodeName?: string },
  log: Logger,
) {
  return {
    flags,
    metrics,
    /** For marks, which never wait for a socket behind a drain. */
    client,
    actionClient: client.withOwnSockets(),
    nodes: new WatchCache(client.withOwnSockets(), {
      resource: nodes,
      schema: nodeSchema,
      fieldSelector: flags.nodeName && `metadata.name=${flags.nodeName}`,
    }),
    reporter: new NodeReporter(events, metrics, log),
    poller: new Poller(metrics),
    ownPod: flags.ownPod ?? `${client.namespace}/${hostname()}`,
  };
}
