import * as z from 'zod';
import type { Metrics } from '../../runtime/metrics.ts';
import type { Context } from '../../util/context.ts';
import { duration } from '../../util/duration.ts';
import { choice, httpUrl, switchFlag, type Flags, type FlagValues } from '../flags.ts';
import { leaderFlags, serviceFlags } from '../service-flags.ts';

const actionFlag = (occasion: string) => ({
  help: `mark, cordon or drain ${occasion}`,
  value: 'action',
  default: 'mark',
  schema: choice('mark', 'cordon', 'drain'),
});

const actionFlags = {
  action: actionFlag('a node that is about to be taken away'),
  onMaintenance: actionFlag('a node that has maintenance coming'),
  onRebalance: actionFlag('a spot node that is at risk'),
  maintenanceLead: {
    help: 'how long before maintenance its cordon or drain starts',
    value: 'duration',
    default: '10m',
    schema: duration(),
  },
  drainDelay: {
    help: 'before a drain, take the node out of load balancers and wait this long',
    value: 'duration',
    default: '0s',
    schema: duration(),
  },
  drainTimeout: {
    help: 'how long a drain may take if its notice has no deadline; else it has no limit',
    value: 'duration',
    schema: duration('1s').optional(),
  },
  deleteAtDeadline: switchFlag('at the deadline, delete the pods that a disruption budget holds'),
  ownPod: {
    help: "the agent's own pod, which a drain skips; else its namespace and host name",
    value: 'namespace/name',
    schema: z
      .string()
      .regex(/^[-a-z0-9]+\/[-a-z0-9.]+$/, 'must be NAMESPACE/NAME')
      .optional(),
  },
  dryRun: switchFlag('log what would be marked and done, and write nothing'),
} satisfies Flags;

/** What every agent takes. */
function agentFlags(defaults: { pollInterval: string }) {
  return {
    ...serviceFlags,
    pollInterval: {
      help: 'time between polls for a termination notice',
      value: 'duration',
      default: defaults.pollInterval,
      schema: duration('10ms'),
    },
    ...actionFlags,
  } satisfies Flags;
}

export function nodeAgentFlags(defaults: { metadataUrl: string; pollInterval: string }) {
  return {
    nodeName: {
      help: 'the name of the Node that this agent runs on',
      value: 'name',
      // As the kubelet does with the host's name.
      schema: z
        .string()
        .trim()
        .toLowerCase()
        .regex(/^[a-z0-9][-a-z0-9.]*$/, "must be a Node's name"),
    },
    metadataUrl: {
      help: "the cloud's metadata service",
      value: 'url',
      default: defaults.metadataUrl,
      schema: httpUrl,
    },
    ...agentFlags(defaults),
  } satisfies Flags;
}

export const fleetAgentFlags = (defaults: { pollInterval: string }) => ({
  ...agentFlags(defaults),
  ...leaderFlags,
});

export type NodeAgentFlags = FlagValues<ReturnType<typeof nodeAgentFlags>>;
export type FleetAgentFlags = FlagValues<ReturnType<typeof fleetAgentFlags>>;
export type FleetContext = Context & { metrics: Metrics };
