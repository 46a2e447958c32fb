// All that a drainer decides, in one pure function of the Nodes, their pods, the settings and the time.
import type { DrainState } from '../model/drain-conditions.ts';
import type { DrainRecord, Role } from '../model/drain-record.ts';
import type { Node } from '../model/node.ts';
import { pauseInForce, type Pause } from '../model/pause.ts';
import type { Pod } from '../model/pod.ts';
import type { Cost } from '../model/reporter.ts';
import type { Standing } from '../notices/standing.ts';
import { cordonPlan, type CordonPlan } from './cordon.ts';
import { describeKeptTurn, drainStateOf } from './describe.ts';
import { drainOf, type Drain } from './drain.ts';
import { holdsTurn, strandedPod, type Running } from './holding.ts';
import { looksEmpty, phaseOf, podsLeft, type EmptyNode, type Phase } from './phase.ts';
import { planPods, type PlanTerms, type PodPlan } from './pod-plan.ts';
import { firstRecord, recordAfterPlan, recordBeforePlan } from './record.ts';
import { drainerOf, takeoverAt } from './takeover.ts';
import { planTurns, type Turn, type TurnSettings } from './turns.ts';

/** One Node that has a notice, or a trace of one. */
export interface Observed {
  /** With this program's latest record, which may not be stored yet. */
  node: Node;
  standing: Standing;
  /** Undefined until they are known. */
  pods: readonly Pod[] | undefined;
  empty: EmptyNode | undefined;
  /** Since when this program has known of the notices. */
  seenAt: number;
}

export interface Terms extends PlanTerms {
  role: Role;
  /** Only a coordinator has them. */
  turns: TurnSettings | undefined;
  /** False while the Nodes may lack a turn that an earlier leader gave. */
  mayGrant: boolean;
  /** The drains of Nodes that are gone, whose pods may still lack room. */
  departed: readonly Running[];
  nodeCount: number;
  pause: Pause | undefined;
  /** The key of a pod that is never evicted: the program's own, if no standby could take over. */
  sparedPod?: string | undefined;
}

export interface Decision {
  observed: Observed;
  phase: Phase;
  drain: Drain | undefined;
  /** This program is the one to drain it. */
  isOurs: boolean;
  left: readonly Pod[];
  looksEmpty: boolean;
  isPaused: boolean;
  holdsTurn: boolean;
  turn?: Turn | undefined;
  cordon: CordonPlan;
  /** These are given only while this program drains it. */
  plans: readonly PodPlan[];
  record?: DrainRecord | undefined;
  state?: DrainState | undefined;
  cost?: Cost | undefined;
}

/** In the same order. */
export function decide(nodes: readonly Observed[], terms: Terms): Decision[] {
  const decisions = nodes.map((observed) => examine(observed, terms));
  planEvictions(decisions, terms);
  giveTurns(decisions, terms);
  for (const decision of decisions) {
    const { observed, drain, phase } = decision;
    const runs = drain?.record !== undefined && decision.isOurs && phase !== 'waiting';
    decision.cordon = cordonPlan(observed, runs ? drain : undefined, terms.now);
    if (phase !== 'idle') continue;
    if (decision.cordon.notices.length > 0) decision.phase = 'cordoned';
    else if (decision.cordon.undoes) decision.phase = 'undoing';
  }
  return decisions;
}

const pauseOf = (drain: Drain, { pause, now }: Terms) =>
  drain.canWait ? pauseInForce([pause, drain.node.pause], now) : undefined;

/** What can be said of one Node by itself. A drain that needs no turn begins here. */
function examine(observed: Observed, terms: Terms): Decision {
  const { node, standing, pods, empty, seenAt } = observed;
  const { role, now } = terms;
  const notices = standing.notices.filter((notice) => !standing.inDoubt.includes(notice));
  let drain = drainOf(node, notices, now);
  const decision: Decision = {
    observed,
    phase: 'idle',
    drain,
    isOurs: false,
    left: [],
    looksEmpty: false,
    isPaused: false,
    holdsTurn: false,
    cordon: { notices: [], insists: false, undoes: false, isOver: false },
    plans: [],
  };
  if (!drain || !pods) return decision;

  const left = podsLeft(drain, pods, now, terms.sparedPod);
  const isMeant = drainerOf(drain) === role;
  const isOurs = isMeant || now >= takeoverAt(drain, left, role, seenAt);
  const begins = !drain.needsTurn || !isMeant;
  const begun =
    drain.record ?? (begins && { ...firstRecord(drain, role, now), isForced: drain.needsTurn });
  const record =
    isOurs && begun ? recordBeforePlan(drain, begun, { left, seenAt }, terms) : undefined;
  if (record) drain = drainOf({ ...node, drain: record }, notices, now) ?? drain;
  return {
    ...decision,
    phase: drain.record
      ? phaseOf(drain, left, empty, now)
      : drain.dueAt <= now
        ? 'waiting'
        : 'idle',
    drain,
    isOurs,
    left,
    looksEmpty: looksEmpty(drain, left, now),
    isPaused: pauseOf(drain, terms) !== undefined,
    record,
  };
}

/** One plan for all nodes, since a workload's pods may be on several. */
function planEvictions(decisions: readonly Decision[], terms: Terms): void {
  const ours = decisions.flatMap((decision) => {
    const { drain, record, left, phase, isPaused } = decision;
    return drain && record
      ? { decision, drain, record, isPaused, left: phase === 'waiting' ? [] : left }
      : [];
  });
  const plans = planPods(ours, terms);
  for (const [at, { decision, drain, record }] of ours.entries()) {
    decision.plans = plans[at] ?? [];
    const running = { ...decision, drain };
    const { pods = [], empty } = decision.observed;
    const seen = { pods, isEmpty: decision.looksEmpty && empty !== undefined };
    Object.assign(decision, recordAfterPlan(running, record, seen, terms));
    decision.drain = { ...drain, record: decision.record };
    decision.state = drainStateOf(running, pauseOf(drain, terms), terms.history);
  }
}

function obstacleToTurns(running: readonly Running[], terms: Terms): string | undefined {
  for (const one of [...running, ...terms.departed]) {
    const pod = one.drain.kind === 'termination' ? undefined : strandedPod(one, terms.workloads);
    if (!pod) continue;
    const { name } = one.drain.node.metadata;
    return `Waiting for room: a pod of ${pod.workload}, moved from Node ${name}, cannot be scheduled.`;
  }
  return terms.mayGrant ? undefined : 'Waiting for a turn.';
}

/** A drain that gets its turn here has its pods planned the next time. */
function giveTurns(decisions: readonly Decision[], terms: Terms): void {
  const { role, turns: settings, pause, nodeCount, now } = terms;
  const all = decisions.flatMap((decision) =>
    decision.drain && decision.observed.pods
      ? { ...decision, drain: decision.drain, decision }
      : [],
  );
  const running = all.filter(({ drain }) => drain.record);
  for (const one of running) one.decision.holdsTurn = holdsTurn(one, terms);
  const waiting = all.filter(({ drain, isOurs }) => {
    // An agent that stands in for the coordinator gives no turns.
    const givesTurns = settings !== undefined || drain.notices.some((one) => !one.waitsForTurn);
    return isOurs && givesTurns && (drain.needsTurn || drain.record?.isForced);
  });
  if (waiting.length === 0) return;

  const holders = running.flatMap(({ decision, drain }) => (decision.holdsTurn ? drain.node : []));
  const obstacle = obstacleToTurns(running, terms);
  const turns = planTurns({ waiting, holders, obstacle, pause, nodeCount }, settings, now);
  for (const { decision, drain } of waiting) {
    const turn = (decision.turn = turns.get(drain.node.metadata.name));
    const isForced = turn?.is === 'waiting' && turn.isForced;
    if (turn?.is === 'granted' || isForced) {
      decision.record = { ...(decision.record ?? firstRecord(drain, role, now)), isForced };
    }
    if (!drain.record) decision.phase = turn?.is === 'ahead' ? 'idle' : 'waiting';
  }

  const next = waiting.find(
    ({ decision: { turn }, drain }) =>
      turn?.is === 'waiting' && turn.isAtLimit && drain.deadline < Infinity,
  );
  for (const one of running) {
    const { record } = one.decision;
    if (next && record) record.blocked ??= describeKeptTurn(one, next.drain, now);
  }
}
