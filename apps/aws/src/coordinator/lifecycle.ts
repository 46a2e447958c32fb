// What each of Auto Scaling's lifecycle states means for a Node, and which hooks hold an instance in it.
import type { Notice } from '@bellwether/core/provider';

/** An instance of an Auto Scaling group. */
export interface Member {
  id: string;
  group: string;
  /** Such as `InService` or `Terminating:Wait`. */
  state: string;
}

export type Transition = 'launch' | 'termination';

export interface Hook {
  name: string;
  transition: Transition;
  heartbeatTimeoutMs: number;
  globalTimeoutMs: number;
}

const scaleIn = { kind: 'termination', id: 'scale-in', type: 'scale-in' } as const;
const rootVolume = 'replace-root-volume';

const fates = {
  terminate: { notice: scaleIn, words: 'terminate this instance' },
  park: { notice: scaleIn, words: 'return this instance to its warm pool' },
  replace: {
    notice: {
      kind: 'maintenance',
      id: rootVolume,
      type: rootVolume,
      underWay: true,
      forGood: true,
    },
    words: 'replace the root volume of this instance',
  },
} as const;

interface Stage {
  /** With none, a notice stands as it is: the instance is not yet back in service. */
  fate?: keyof typeof fates | 'stay';
  /** The hooks that hold an instance in this stage's `:Wait`. */
  heldBy?: Transition;
}

/** By a state's name, less `:Wait`, `:Proceed` or `:Retained`. One that is new to us changes nothing. */
const stages = new Map<string, Stage>([
  ['Pending', { heldBy: 'launch' }],
  ['InService', { fate: 'stay' }],
  ['EnteringStandby', { fate: 'stay' }],
  ['Standby', { fate: 'stay' }],
  ['Detaching', { fate: 'stay' }],
  ['Detached', { fate: 'stay' }],
  ['Terminating', { fate: 'terminate', heldBy: 'termination' }],
  ['Terminated', { fate: 'terminate' }],
  ['ReplacingRootVolume', { fate: 'replace', heldBy: 'termination' }],
  ['RootVolumeReplaced', {}],
  ['Warmed:Pending', { fate: 'park', heldBy: 'termination' }],
  ['Warmed:Stopped', { fate: 'park' }],
  ['Warmed:Hibernated', { fate: 'park' }],
  ['Warmed:Running', { fate: 'park' }],
  ['Warmed:Terminating', { fate: 'terminate', heldBy: 'termination' }],
  ['Warmed:Terminated', { fate: 'terminate' }],
]);

/** A launch into a warm pool waits in the same state as a return to it. */
export const warmWait = 'Warmed:Pending:Wait';

export interface Reading {
  /** Undefined leaves things as they are. */
  notices: Notice[] | undefined;
  /** The hooks that hold the instance now. */
  heldBy: Transition[];
  /** Termination hooks hold it, or will once the load balancers have let go of it. */
  getsTime: boolean;
}

/** `told` is what else is known of the instance's way, since a warm pool's states do not tell it. */
export function readState({ group, state }: Member, told: ReadonlySet<Transition>): Reading {
  const [, name = '', step] = /^(.*?)(?::(Wait|Proceed|Retained))?$/.exec(state) ?? [];
  const stage = stages.get(name) ?? {};
  const { fate, heldBy }: Stage = stage.fate === 'park' && !told.has('termination') ? {} : stage;
  const holds: Transition[] = heldBy && step === 'Wait' ? [heldBy] : [];
  if (state === warmWait && told.has('launch')) holds.push('launch');
  const noticeOf = ({ notice, words }: (typeof fates)[keyof typeof fates]) => ({
    ...notice,
    description: `The Auto Scaling group ${group} will ${words}.`,
  });
  return {
    notices: fate && (fate === 'stay' ? [] : [noticeOf(fates[fate])]),
    heldBy: holds,
    getsTime: heldBy === 'termination' && (step === undefined || step === 'Wait'),
  };
}

/** Time to complete a hook before Auto Scaling ends the wait by itself. */
const globalMarginMs = 60_000;

/** `known` is the deadline that the notice already has. Neither a poll nor a restart puts it off. */
export function hookDeadline(
  hooks: readonly Hook[],
  times: { now: number; drainTimeoutMs: number | undefined; known: number | undefined },
): number | undefined {
  if (hooks.length === 0) return times.known;
  const limits = hooks.flatMap(({ heartbeatTimeoutMs, globalTimeoutMs }) => [
    times.drainTimeoutMs ?? heartbeatTimeoutMs,
    globalTimeoutMs - Math.min(globalMarginMs, globalTimeoutMs / 10),
  ]);
  return Math.min(times.known ?? Infinity, times.now + Math.min(...limits));
}
