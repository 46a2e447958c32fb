import * as z from 'zod';
import { duration } from '../../util/duration.ts';
import { choice, switchFlag, type Flags } from '../flags.ts';
import { serviceFlags } from '../service-flags.ts';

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
export function agentFlags(defaults: { pollInterval: string }) {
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
