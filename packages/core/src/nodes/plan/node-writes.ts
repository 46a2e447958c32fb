// The writes that bring a Node in line with a decision, the most urgent first.
import {
  causesOf,
  cordonPatch,
  exclusionPatch,
  inclusionPatch,
  uncordonPatch,
} from '../model/cordon.ts';
import {
  drainConditionChanges,
  drainConditionsOf,
  shownDrain,
  type DrainState,
} from '../model/drain-conditions.ts';
import {
  drainAnnotation,
  drainRecordText,
  type DrainRecord,
  type Role,
} from '../model/drain-record.ts';
import { isMarked } from '../model/marks.ts';
import type { NodePatch } from '../model/node-writer.ts';
import { hasAnnotation, hasOldTurn, type Node } from '../model/node.ts';
import type { Step } from '../model/steps.ts';
import { hasTaint, maintenanceTaint, taintPatch } from '../model/taints.ts';
import { oldTurnRemoval } from '../model/traces.ts';
import type { Decision } from './decide.ts';

/** The mark comes first, but one that fails costs the drain no more than this. */
const markWaitMs = 2000;
/** A drain goes on whether or not it shows, so this write is repeated more slowly than the others. */
const stateBackoff = { baseMs: 1000, maxMs: 60_000 };

export interface NodeWrite extends Omit<NodePatch, 'report'> {
  /** What is sent if that is refused, since a Node's annotations may be full. */
  bare?: object | undefined;
  notBefore?: number | undefined;
  /** It only brings a message or a count up to date, and each write is sent to every watcher of Nodes. */
  isMinor?: boolean;
  /** The Event, if the Node that comes back shows the write. */
  step?: { step: Step; message: string; shows: (node: Node) => boolean } | undefined;
}

const over: DrainState = {
  reason: 'NoticeWithdrawn',
  message: 'No notice calls for a drain any more.',
};

function cordonWrite(node: Node, { cordon, observed }: Decision): NodeWrite | undefined {
  const patch = cordonPatch(node, cordon.notices, cordon.insists);
  if (!patch) return undefined;
  const causes = causesOf(cordon.notices);
  const isAgain = causes.every((cause) => node.cordonedFor.includes(cause));
  const message = `Cordoned ${isAgain ? 'again ' : ''}for ${causes.join(', ')}.`;
  const isFirst = node.cordon === 'nobody';
  const lacksMark = cordon.notices.some(({ kind }) => !isMarked(node, kind));
  return {
    what: 'cordon',
    cause: `${observed.seenAt} ${causes.join()}`,
    patch,
    bare: isFirst
      ? { ...patch, metadata: { ...patch.metadata, annotations: undefined } }
      : undefined,
    notBefore: lacksMark ? observed.seenAt + markWaitMs : undefined,
    step: isFirst
      ? { step: 'Cordoned', message, shows: (one) => one.cordon === 'bellwether' }
      : undefined,
  };
}

function uncordonWrite(node: Node): NodeWrite {
  const message = 'Uncordoned: no notice calls for it any more.';
  const shows = ({ cordon }: Node) => node.cordon === 'bellwether' && cordon === 'nobody';
  const step = { step: 'Uncordoned', message, shows } as const;
  return { what: 'cordon', cause: 'undo', patch: uncordonPatch(node), step };
}

function exclusionWrite(node: Node, { record, cordon }: Decision): NodeWrite | undefined {
  const what = 'load balancer label';
  if (record?.excludedAt !== undefined && node.exclusion === 'nobody' && node.cordon !== 'nobody') {
    const message = 'Taken out of load balancers for the drain.';
    const shows = ({ exclusion }: Node) => exclusion === 'bellwether';
    const step = { step: 'ExcludedFromLoadBalancers', message, shows } as const;
    return { what, cause: String(record.since), patch: exclusionPatch(node), step };
  }
  if (record || !cordon.isOver || node.exclusion !== 'bellwether') return undefined;
  const shows = ({ exclusion }: Node) => exclusion === 'nobody';
  const step = {
    step: 'ReturnedToLoadBalancers',
    message: 'Put back into load balancers.',
    shows,
  } as const;
  return { what, cause: 'undo', patch: inclusionPatch(node), step };
}

/** What to show while no program drains the node. Undefined leaves it to another. */
function idleState(node: Node, { drain, phase, turn, isOurs, observed }: Decision, role: Role) {
  const waiting = (message: string): DrainState => ({ reason: 'WaitingForTurn', message });
  if (turn?.is === 'waiting') return waiting(turn.why);
  if (drain && !isOurs) {
    if (!observed.pods || shownDrain(node)?.reason === 'WaitingForTurn') return undefined;
    if (phase === 'waiting') {
      const words =
        'Waiting for a turn from the coordinator. Without one, each pod is evicted at its last safe moment.';
      return role === 'agent' ? waiting(words) : undefined;
    }
  }
  return drainConditionsOf(node).length > 0 ? over : undefined;
}

/** The parts of a record that another program, or a person, is waiting for. */
function gistOf(record: DrainRecord | undefined): string {
  if (!record) return '';
  const { drainer, since, notices, isForced, renewedAt, excludedAt, blocked, verdict } = record;
  const moved = record.moved.map((one) => `${one.workload} ${one.darkSince ?? ''}`);
  const times = [since, record.closedAt, renewedAt, excludedAt, verdict?.at];
  return JSON.stringify([drainer, notices, isForced === true, blocked !== undefined, moved, times]);
}

/** The conditions and the record go in one write, so that they never disagree. */
function stateWrite(
  node: Node,
  decision: Decision,
  role: Role,
  now: number,
): NodeWrite | undefined {
  const { record, cordon } = decision;
  const state = record
    ? decision.state
    : cordon.isOver
      ? idleState(node, decision, role)
      : undefined;
  if (record && !state) return undefined;
  const conditions = state ? drainConditionChanges(node, state, now) : [];
  const text = record ? drainRecordText(record) : null;
  const isStored = record
    ? node.drain !== undefined && text === drainRecordText(node.drain)
    : !cordon.isOver || !hasAnnotation(node, drainAnnotation);
  if (conditions.length === 0 && isStored) return undefined;

  const shown = shownDrain(node)?.reason;
  const isMinor = state?.reason === shown && (isStored || gistOf(record) === gistOf(node.drain));
  const { uid, resourceVersion } = node.metadata;
  // Of two programs that begin at once only one may, and an end must not overtake a beginning.
  const metadata = record && record.drainer === node.drain?.drainer ? { uid } : { resourceVersion };
  const bare = { metadata, status: { conditions } };
  const isPostponed = state?.reason === 'Uncordoned' && shown !== 'Uncordoned';
  return {
    what: 'drain conditions',
    // Until one has held, each is a repeat of the first.
    cause: [
      state?.reason,
      node.drain ? gistOf(record) : record?.since,
      isMinor && [state?.message, text],
    ].join(),
    patch: isStored
      ? bare
      : { ...bare, metadata: { ...metadata, annotations: { [drainAnnotation]: text } } },
    bare: isStored || conditions.length === 0 ? undefined : bare,
    subresource: 'status',
    backoff: stateBackoff,
    isMinor,
    step: isPostponed
      ? {
          step: 'DrainPostponed',
          message: state.message,
          shows: (one) => shownDrain(one)?.reason === 'Uncordoned',
        }
      : undefined,
  };
}

/** Steers pods away from a node whose turn is to come. It stays until the cordon takes over. */
function taintWrite(node: Node, { turn, drain, record, observed }: Decision, now: number) {
  const isDue = turn?.is === 'waiting' && turn.dueAt <= now;
  const hasIt = hasTaint(node, maintenanceTaint);
  const isKept = (drain && !observed.pods) ?? false;
  const isWanted = record
    ? hasIt && node.cordon === 'nobody' && node.cordonedFor.length === 0
    : isDue;
  if (isWanted === hasIt || isKept) return undefined;
  const patch = taintPatch(node, maintenanceTaint, isWanted);
  return { what: 'maintenance taint', cause: String(isWanted), patch };
}

/** `node` is as it is stored. */
export function nodeWrites(node: Node, decision: Decision, role: Role, now: number): NodeWrite[] {
  const { record, drain, cordon } = decision;
  const cordoning = cordon.undoes && !record ? uncordonWrite(node) : cordonWrite(node, decision);
  const state = stateWrite(node, decision, role, now);
  // The record tells other programs what the cordon is for. A termination speaks for itself.
  const recordsFirst = record !== undefined && record.kind !== 'termination' && !state?.isMinor;
  const hasSpentTurn = hasOldTurn(node) && (!drain || node.drain !== undefined);
  const coordinators = [
    taintWrite(node, decision, now),
    hasSpentTurn ? { what: 'turn', cause: 'spent', patch: oldTurnRemoval(node) } : undefined,
  ];
  return [
    ...(recordsFirst ? [state, cordoning] : [cordoning, state]),
    exclusionWrite(node, decision),
    ...(role === 'coordinator' ? coordinators : []),
  ].filter((write) => write !== undefined);
}
