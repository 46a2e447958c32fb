import * as z from 'zod';
import type { MaxDraining } from '../../nodes/turns/plan.ts';
import type { Metrics } from '../../runtime/metrics.ts';
import type { Context } from '../../util/context.ts';
import { duration } from '../../util/duration.ts';
import { choice, httpUrl, switchFlag, type Flags, type FlagValues } from '../flags.ts';
import { notifyFlags } from '../notify-flags.ts';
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

export const pollIntervalFlag = (usual: string) => ({
  help: 'time between polls for a termination notice',
  value: 'duration',
  default: usual,
  schema: duration('10ms'),
});

export const outOfServiceFlags = {
  outOfService: switchFlag(
    'taint a Node that is not Ready and whose machine is off, so that its pods and volumes move at once',
  ),
} satisfies Flags;

export const coordinatorFlags = {
  ...serviceFlags,
  ...leaderFlags,
  maxDraining: {
    help: 'how many nodes may drain at once for maintenance or a rebalance: a number, or a share such as 10%',
    value: 'count',
    default: '10%',
    schema: z
      .string()
      .regex(
        /^([1-9]\d{0,5}|([1-9]\d?|100)%)$/,
        'must be a number from 1, or a share from 1% to 100%',
      )
      .transform((text): MaxDraining =>
        text.endsWith('%') ? { percent: parseInt(text) } : { count: Number(text) },
      ),
  },
  ...actionFlags,
  ...notifyFlags,
} satisfies Flags;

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
    ...serviceFlags,
    pollInterval: pollIntervalFlag(defaults.pollInterval),
    ...actionFlags,
    waitForTurn: switchFlag(
      'drain for maintenance or a rebalance only when the coordinator gives a turn, or time runs short',
    ),
  } satisfies Flags;
}

export const fleetAgentFlags = (defaults: { pollInterval: string }) => ({
  pollInterval: pollIntervalFlag(defaults.pollInterval),
  ...coordinatorFlags,
});

export type NodeAgentFlags = FlagValues<ReturnType<typeof nodeAgentFlags>>;
export type FleetAgentFlags = FlagValues<ReturnType<typeof fleetAgentFlags>>;
export type CoordinatorFlags = FlagValues<typeof coordinatorFlags>;
export type FleetContext = Context & { metrics: Metrics };
