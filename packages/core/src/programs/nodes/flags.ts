import * as z from 'zod';
import type { Action } from '../../nodes/model/options.ts';
import type { MaxDraining } from '../../nodes/plan/turns.ts';
import type { Metrics } from '../../runtime/metrics.ts';
import type { Context } from '../../util/context.ts';
import { duration } from '../../util/duration.ts';
import { weeklyWindow } from '../../util/weekly-window.ts';
import { choice, httpUrl, switchFlag, type Flags, type FlagValues } from '../../cli/flags.ts';
import { notifyFlags } from '../../cli/notify-flags.ts';
import { leaderFlags, serviceFlags } from '../../cli/service-flags.ts';

const action = choice('mark', 'cordon', 'drain');

const actionFlag = (occasion: string) => ({
  help: `what to do to ${occasion}: mark (only set its Node condition), cordon or drain`,
  value: 'action',
  default: 'mark',
  schema: action,
});

const actionFlags = {
  action: actionFlag('a node that is about to be taken away'),
  onMaintenance: {
    help: 'what to do to a node that has maintenance coming: mark, cordon or drain; else as --action',
    value: 'action',
    schema: action.optional(),
  },
  onRebalance: actionFlag('a spot node that is at risk'),
  maintenanceLead: {
    help: 'how long before maintenance its cordon or drain starts, or earlier if a drain needs that',
    value: 'duration',
    default: '1h',
    schema: duration(),
  },
  drainDelay: {
    help: 'take the node out of load balancers, and wait this long before pods are evicted',
    value: 'duration',
    default: '0s',
    schema: duration(),
  },
  drainTimeout: {
    help: 'how long a drain may take if its notice has no deadline; else it has no limit',
    value: 'duration',
    schema: duration('1s').optional(),
  },
  deleteAtDeadline: switchFlag(
    'delete a pod that a PodDisruptionBudget still holds at its last safe moment',
  ),
  ownPod: {
    help: 'the pod that this program runs in; else its namespace and host name',
    value: 'namespace/name',
    schema: z
      .string()
      .regex(/^[-a-z0-9]+\/[-a-z0-9.]+$/, 'must be NAMESPACE/NAME')
      .optional(),
  },
  dryRun: switchFlag('log what would be done, and write nothing'),
} satisfies Flags;

export const pollIntervalFlag = (usual: string) => ({
  help: 'time between polls for a termination notice',
  value: 'duration',
  default: usual,
  schema: duration('10ms'),
});

export const outOfServiceFlags = {
  outOfService: switchFlag(
    'taint a Node as out of service once the cloud says that its machine is off or gone, so that its pods and volumes move at once',
  ),
} satisfies Flags;

const labelLimit = z
  .string()
  .regex(/^([-.a-z0-9]+\/)?[-.\w]+=[1-9]\d{0,5}$/, 'must be LABEL=N, with a number from 1')
  .transform((text) => {
    const [label = '', count] = text.split('=');
    return { label, count: Number(count) };
  });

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
  maxDrainingPer: {
    help: 'how many nodes with the same value of a label, such as a zone, may drain at once; repeatable',
    value: 'label=count',
    isRepeatable: true,
    schema: z.array(labelLimit).default([]),
  },
  window: {
    help: "start drains for maintenance only then, as in 'Mon-Fri 01:00-05:00 Europe/Berlin'; repeatable",
    value: 'window',
    isRepeatable: true,
    schema: z.array(weeklyWindow).default([]),
  },
  replacePods: {
    help: "start a Deployment's replacement pod before the old one is evicted; on unless --replace-pods=false",
    schema: z.stringbool({ error: 'must be true or false' }).default(true),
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
    waitForTurn: switchFlag('leave drains to the coordinator, and take over only if it is away'),
  } satisfies Flags;
}

export const fleetAgentFlags = (defaults: { pollInterval: string }) => ({
  pollInterval: pollIntervalFlag(defaults.pollInterval),
  ...coordinatorFlags,
});

type Resolved<F extends Flags> = FlagValues<F> & { onMaintenance: Action };

/** `--on-maintenance` follows `--action` unless it is set. */
export const withActions = <Values extends FlagValues<typeof actionFlags>>(flags: Values) => ({
  ...flags,
  onMaintenance: flags.onMaintenance ?? flags.action,
});

export type NodeAgentFlags = Resolved<ReturnType<typeof nodeAgentFlags>>;
export type FleetAgentFlags = Resolved<ReturnType<typeof fleetAgentFlags>>;
export type CoordinatorFlags = Resolved<typeof coordinatorFlags>;
export type FleetContext = Context & { metrics: Metrics };
