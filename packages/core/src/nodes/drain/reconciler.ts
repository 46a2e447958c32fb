import type { LeaderContext } from '../../kube/leader-election.ts';
import type { ReconcileContext, Result } from '../../runtime/controller.ts';
import { NodeWriter, type WriteOutcome } from '../node-writer.ts';
import type { Node } from '../node.ts';
import { isMarked } from '../notices/marks.ts';
import { standingNotices } from '../notices/standing.ts';
import type { NoticeStore } from '../notices/store.ts';
import type { AgentParts } from '../parts.ts';
import { requeueAt, waitAfter } from '../requeue.ts';
import { waitingState } from '../turns/waiting.ts';
import { Acknowledger, type OnDrainEnded } from './acknowledger.ts';
import {
  drainConditionChanges,
  drainConditionsOf,
  drainStates,
  shownDrain,
  type DrainState,
} from './conditions.ts';
import {
  cordonChange,
  exclusionChange,
  inclusionChange,
  showsStep,
  undoChange,
  type NodeChange,
} from './cordon.ts';
import { Drain, type DrainTarget } from './drain.ts';
import { planFor, type Plan } from './plan.ts';

/** The mark comes first, but one that fails costs the drain no more than this. */
const markWaitMs = 2000;
/** The pods that a condition names change often, and each write is sent to every watcher of Nodes. */
const messageEveryMs = 5000;

/** What is kept of a node while it is acted on. */
interface Acting {
  uid: string;
  since: number;
  /** Our cordon was accepted but did not hold, so it was no person who lifted it. */
  isCordonDropped?: boolean;
  /** A cordon or label that can't be written holds up no drain. */
  hasWriteFailed?: boolean;
  draining?: { drain: Drain; acknowledger: Acknowledger };
  written?: { message: string; at: number };
}

/** Cordons, drains and acknowledges as the plan says, and undoes that when the notices are over. */
export class DrainReconciler {
  readonly #writer: NodeWriter;
  readonly #acting = new Map<string, Acting>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
    private readonly listeners: {
      enqueue(name: string): void;
      onDrainEnded: OnDrainEnded | undefined;
    },
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
  }

  async stopped(): Promise<void> {
    const drains = [...this.#acting.values()].flatMap(({ draining }) => draining?.drain ?? []);
    await Promise.all(drains.map(({ stopped }) => stopped));
  }

  async reconcile(name: string, { signal }: ReconcileContext): Promise<Result> {
    const now = this.leader.clock.now();
    const node = this.#writer.current(name);
    const standing = node && standingNotices(node, this.store.answers(name), this.parts.flags, now);
    const plan = standing && planFor(node, standing, now);
    if (!plan?.cordonFor.length || this.#acting.get(name)?.uid !== node?.metadata.uid) {
      this.#acting.get(name)?.draining?.drain.stop();
      this.#acting.delete(name);
    }
    if (!node || !plan) return { next: 'done' };

    const againAt =
      plan.cordonFor.length > 0
        ? await this.#act(node, plan, signal)
        : await this.#undo(node, plan);
    return requeueAt(Math.min(againAt, plan.changesAt), this.leader.clock.now());
  }

  /** Like the other steps, it gives the time at which to reconcile again, or Infinity. */
  async #act(node: Node, plan: Plan, signal: AbortSignal): Promise<number> {
    const { name, uid } = node.metadata;
    const now = this.leader.clock.now();
    const acting = this.#acting.get(name) ?? { uid, since: now };
    this.#acting.set(name, acting);
    const markDueAt = acting.since + markWaitMs;
    const lacksMark = plan.cordonFor.some(({ kind }) => !isMarked(node.status.conditions, kind));
    if (lacksMark && now < markDueAt) return markDueAt;

    const cordon = cordonChange(node, plan.cordonFor);
    const isUncordoned = node.cordon === 'nobody' && !cordon && !acting.isCordonDropped;
    // Evicted pods would come straight back to a node that a person has uncordoned.
    const drains = plan.drainFor.length > 0 && !isUncordoned;
    const excludes = drains && this.parts.flags.drainDelay > 0;
    const exclusion = excludes && node.cordon !== 'nobody' ? exclusionChange(node) : undefined;
    const change = exclusion ?? cordon ?? (plan.isDrainOver ? inclusionChange(node) : undefined);
    const target = { node, notices: plan.drainFor };
    if (!drains) {
      acting.draining?.drain.stop();
      delete acting.draining;
    } else if (!change || acting.draining || acting.hasWriteFailed)
      this.#drain(acting, target, plan);

    const changeAt = change ? await this.#apply(node, change, acting) : Infinity;
    if (changeAt <= this.leader.clock.now() || (change && changeAt === Infinity)) return changeAt;
    if (drains && !acting.draining) return now;

    const { drain, acknowledger } = acting.draining ?? {};
    const idleState = plan.drainFor.length > 0 ? drainStates.uncordoned : idleStateOf(node, plan);
    const state = drain ? drainStateOf(node, plan, drain) : idleState;
    // Side by side, so that a write that fails does not keep the cloud waiting.
    const times = await Promise.all([
      state ? this.#show(node, state, acting) : Infinity,
      (drain && acknowledger?.reconcile(target, drain, signal)) ?? Infinity,
    ]);
    return Math.min(changeAt, ...times);
  }

  #drain(acting: Acting, target: DrainTarget, plan: Plan): void {
    const { parts, store, leader } = this;
    const onChange = () => this.listeners.enqueue(target.node.metadata.name);
    if (!acting.draining && plan.isForced) {
      parts.reporter.step(
        target.node,
        'DrainForced',
        'No turn came in time, so it drains without one.',
      );
    }
    acting.draining ??= {
      drain: new Drain(parts, target, leader, onChange),
      acknowledger: new Acknowledger(
        parts.reporter,
        store,
        leader.clock,
        this.listeners.onDrainEnded,
      ),
    };
    acting.draining.drain.update(target);
  }

  async #undo(node: Node, plan: Plan): Promise<number> {
    const change = plan.isOver ? undoChange(node) : undefined;
    const changeAt = change ? await this.#apply(node, change) : Infinity;
    const state = idleStateOf(node, plan);
    if (!state || changeAt <= this.leader.clock.now()) return changeAt;
    return Math.min(changeAt, await this.#show(node, state));
  }

  async #apply(node: Node, { patch, steps }: NodeChange, acting?: Acting): Promise<number> {
    const report = (changed: Node) => {
      for (const [step, message] of steps) {
        if (showsStep[step](changed)) this.parts.reporter.step(changed, step, message);
      }
    };
    const isCordon = 'spec' in patch;
    const cause = acting ? `${acting.since} ${isCordon} ${node.cordonedFor.join()}` : 'undo';
    if (acting) acting.hasWriteFailed = true;
    const outcome = await this.#writer.patch(node, { what: 'cordon', cause, patch, report });
    if (acting && outcome.is === 'outdated') acting.hasWriteFailed = false;
    if (acting && outcome.is === 'written') {
      acting.hasWriteFailed = false;
      if (isCordon) acting.isCordonDropped = outcome.node.cordon === 'nobody';
    }
    return this.#timeAfter(outcome);
  }

  async #show(node: Node, state: DrainState, acting?: Acting): Promise<number> {
    const now = this.leader.clock.now();
    const conditions = drainConditionChanges(node, state, now);
    if (conditions.length === 0) return Infinity;
    const reasons = drainConditionsOf(node).map(({ reason }) => reason);
    if (acting?.written && reasons.length === 2 && reasons.every((one) => one === state.reason)) {
      // A second program that drains this node may word it otherwise, and is left to.
      if (acting.written.message === state.message) return Infinity;
      if (now < acting.written.at + messageEveryMs) return acting.written.at + messageEveryMs;
    }
    const isMessageOnly = reasons[0] === state.reason;
    const outcome = await this.#writer.patch(node, {
      what: 'drain conditions',
      cause: `${acting?.since ?? ''} ${state.reason} ${isMessageOnly ? state.message : ''}`,
      patch: { metadata: { uid: node.metadata.uid }, status: { conditions } },
      subresource: 'status',
    });
    if (acting && outcome.is === 'written') acting.written = { message: state.message, at: now };
    return this.#timeAfter(outcome);
  }

  #timeAfter(outcome: WriteOutcome): number {
    return this.leader.clock.now() + waitAfter(outcome);
  }
}

/** Where two programs see a drain differently, the worse view stays, or each would undo the other. */
function drainStateOf(node: Node, plan: Plan, drain: Drain): DrainState | undefined {
  const { state } = drain;
  const shown = plan.isDrainShared ? shownDrain(node)?.reason : undefined;
  if (shown === 'DeadlineMissed' && state?.reason === 'EvictingPods') return undefined;
  const showsPods = shown === 'DeadlineMissed' || shown === 'EvictingPods';
  return showsPods && state?.reason === 'PodsEvicted' && drain.sparesOwnPod ? undefined : state;
}

/** What to show while this program does not drain the node. */
function idleStateOf(node: Node, { isDrainOver, waitingFor }: Plan): DrainState | undefined {
  if (waitingFor.length > 0) {
    // A coordinator would withdraw a request that reached the Node before its notice.
    const isOnNode = waitingFor.some(({ owner, id }) =>
      node.notices?.some((stored) => stored.owner === owner && stored.id === id),
    );
    if (!isOnNode) return undefined;
    // Of two programs that wait, the first to ask has asked for both.
    return shownDrain(node)?.reason === 'WaitingForTurn' &&
      node.notices?.length !== waitingFor.length
      ? undefined
      : waitingState(waitingFor);
  }
  return isDrainOver && drainConditionsOf(node).length > 0 ? drainStates.over : undefined;
}
