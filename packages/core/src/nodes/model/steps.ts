/** Each step of an action, by the reason and the type of its Event. The comments go into the manual. */
export const nodeSteps = {
  /** It is this node's turn to drain. */
  TurnGranted: 'Normal',
  /** The next node may drain. */
  TurnEnded: 'Normal',
  /** No turn came in time, so each pod is moved by its last safe moment. See why the node waited. */
  DrainForced: 'Warning',
  /** The node takes no new pods. */
  Cordoned: 'Normal',
  /** The node is labelled so that load balancers stop sending traffic through it. */
  ExcludedFromLoadBalancers: 'Normal',
  /** A drain has begun, or another program has taken it over. */
  DrainStarted: 'Normal',
  /** A pod was taken from its ReplicaSet, so that its replacement starts first. */
  PodDetached: 'Normal',
  /** A detached pod was given back to its ReplicaSet. */
  PodAttached: 'Normal',
  /** A pod's annotation `bellwether.dev/drain` is not `evict`, `wait` or `skip`, and counts as unset. */
  InvalidDrainAnnotation: 'Warning',
  /** A pod was evicted. The message says so if its grace period was shortened. */
  PodEvicted: 'Normal',
  /** The API server refused a request for a pod, as a rule for a PodDisruptionBudget. It is tried again. */
  EvictionRefused: 'Warning',
  /** Under `--delete-at-deadline`, a pod was deleted past its PodDisruptionBudget. */
  PodDeleted: 'Warning',
  /** The drain has made no progress for a minute, or will not fit. The message names the cause. */
  DrainBlocked: 'Warning',
  /** Someone has uncordoned the node, which puts the drain off to its last safe moment. */
  DrainPostponed: 'Warning',
  /** The drain has ended, and no workload is known to have gone without a ready pod. */
  Drained: 'Normal',
  /** The drain has ended, and the message names the workloads that had no ready pod. */
  DrainCausedDowntime: 'Warning',
  /** Pods were left at the deadline, or died with the machine. */
  DrainIncomplete: 'Warning',
  /** The cloud was told that its event may start. */
  Acknowledged: 'Normal',
  /** The machine is off, and its Node has the out-of-service taint. Start or replace the machine. */
  OutOfService: 'Warning',
  /** That taint is removed. */
  BackInService: 'Normal',
  /** No notice calls for the cordon any more. */
  Uncordoned: 'Normal',
  /** The label that kept the node out of load balancers is removed. */
  ReturnedToLoadBalancers: 'Normal',
} as const;

export type Step = keyof typeof nodeSteps;
