export type Action = 'mark' | 'cordon' | 'drain';

/** What to do about notices. Durations are in milliseconds. */
export interface ActionOptions {
  action: Action;
  onMaintenance: Action;
  onRebalance: Action;
  maintenanceLead: number;
  drainDelay: number;
  drainTimeout?: number | undefined;
  deleteAtDeadline: boolean;
  waitForTurn?: boolean;
  coordinates?: boolean;
  ownPod: string | undefined;
  dryRun: boolean;
}
