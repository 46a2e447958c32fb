import type { LeaderContext } from '../../kube/leader-election.ts';
import {
  Controller,
  type ControllerOptions,
  type ReconcileContext,
  type Result,
} from '../../runtime/controller.ts';
import { NodeWriter } from '../node-writer.ts';
import type { Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import { requeueAt, waitAfter } from '../requeue.ts';
import { hasTaint, maintenanceTaint, taintPatch } from '../taints.ts';
import {
  acknowledges,
  isWaiting,
  planGrants,
  turnLimit,
  turnStage,
  type MaxDraining,
} from './plan.ts';
import { turnMetadata, type Turn } from './record.ts';
import { Replacements } from './replacements.ts';

/** Nodes that share a window ask at about the same time, and are tainted and ranked before any moves. */
const gatherMs = 1000;
/** A pod's controller needs a moment to make its replacement. */
const settleMs = 2000;
/** A drain without a turn gives up its room with no change to its Node. */
const replanEveryMs = 15_000;
const skipForMs = 10 * 60_000;
const grantsKey = 'grants';

export interface TurnScope {
  maxDraining: MaxDraining;
  covers(node: Node): boolean;
}

/** Grants turns in one queue of one key, and taints nodes and ends their turns in another. */
export class TurnReconciler {
  readonly #writer: NodeWriter;
  readonly #replacements: Replacements;
  readonly #nodes: Controller;
  readonly #grants: Controller;
  /** The nodes whose agents did not use a turn, and when. */
  readonly #skippedAt = new Map<string, number>();
  /** A grant that got no answer may have held, so none follows until its Node has been read. */
  #inDoubt: string | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly scope: TurnScope,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#replacements = new Replacements(parts);
    const run = (name: string, reconcile: ControllerOptions['reconcile']) => {
      const limits = {
        workersPerLane: 8,
        timeoutMs: 120_000,
        backoff: { baseMs: 250, maxMs: 10_000 },
      };
      return new Controller({ name, reconcile, metrics: parts.metrics, ...limits }, leader);
    };
    this.#nodes = run('turns', (name, context) => this.#reconcileNode(name, context));
    this.#grants = run('turn-grants', (_, context) => this.#grant(context));
  }

  async run(): Promise<void> {
    const { nodes } = this.parts;
    const onChange = (name: string, { before, after }: { before?: Node; after?: Node }) => {
      const isInvolved = (node?: Node) =>
        node && (node.turn ?? node.notices ?? hasTaint(node, maintenanceTaint));
      if (!isInvolved(before) && !isInvolved(after)) return;
      this.#nodes.enqueue(name);
      this.#grants.enqueue(grantsKey, { delayMs: gatherMs });
    };
    nodes.onChange(this.leader.signal, onChange);
    for (const [name, after] of nodes.entries()) onChange(name, { after });
    await Promise.all([this.#nodes.stopped(), this.#grants.stopped()]);
  }

  async #grant(context: ReconcileContext): Promise<Result> {
    const { clock } = this.leader;
    if (this.#inDoubt) await this.#writer.read(this.#inDoubt);
    this.#inDoubt = undefined;
    for (;;) {
      const nodes = [...this.parts.nodes.entries()].flatMap(([, node]) =>
        this.scope.covers(node) ? node : [],
      );
      const limit = turnLimit(this.scope.maxDraining, nodes.length);
      const skipped = ({ metadata }: Node) =>
        clock.elapsed() - (this.#skippedAt.get(metadata.name) ?? -Infinity) < skipForMs;
      const [node] = planGrants(nodes, { limit, now: clock.now(), skipped });
      if (node) await this.#grantTo(node, limit, context);
      else
        return nodes.some(isWaiting) ? { next: 'after', delayMs: replanEveryMs } : { next: 'done' };
    }
  }

  async #grantTo(node: Node, limit: number, context: ReconcileContext): Promise<void> {
    const { name, uid } = node.metadata;
    const { clock } = this.leader;
    const workloads = await this.#replacements.workloadsOn(name, context);
    const turn = { workloads, untilOver: acknowledges(node), grantedAt: clock.now() };
    this.#inDoubt = name;
    const outcome = await this.#writer.patch(node, {
      what: 'turn',
      cause: 'grant',
      patch: { metadata: { uid, ...turnMetadata(turn) } },
      report: (changed) => {
        const message = `It may drain now. At most ${limit} nodes do so at once.`;
        if (changed.turn) this.parts.reporter.step(changed, 'TurnGranted', message);
      },
    });
    this.#inDoubt = undefined;
    // A Node that takes no grant must not keep the others from theirs.
    const isGranted = outcome.is === 'written' && outcome.node.turn;
    if (!isGranted && outcome.is !== 'outdated') this.#skippedAt.set(name, clock.elapsed());
  }

  async #reconcileNode(name: string, context: ReconcileContext): Promise<Result> {
    const node = this.#writer.current(name);
    if (!node?.notices) this.#skippedAt.delete(name);
    if (!node || !this.scope.covers(node)) return { next: 'done' };
    const now = this.leader.clock.now();

    // It stays until the drain has begun, so that the cordon takes over with no gap.
    const isWanted = isWaiting(node);
    let taintAt = Infinity;
    if (isWanted !== hasTaint(node, maintenanceTaint)) {
      const patch = taintPatch(node, maintenanceTaint, isWanted);
      const write = { what: 'maintenance taint', cause: String(isWanted), patch };
      taintAt = now + waitAfter(await this.#writer.patch(node, write));
    }
    const turnAt = node.turn ? await this.#reconcileTurn(node, node.turn, context) : Infinity;
    return requeueAt(Math.min(taintAt, turnAt), this.leader.clock.now());
  }

  /** Gives the time at which to reconcile again. */
  async #reconcileTurn(node: Node, turn: Turn, context: ReconcileContext): Promise<number> {
    const { clock } = this.leader;
    const { name, uid } = node.metadata;
    const now = clock.now();
    const stage = turnStage(node, turn, now);
    let problem: string | undefined;
    if (stage.is === 'over') problem = stage.why;
    else if (stage.is !== 'replacing') return stage.until;
    else if (turn.workloads.length > 0) {
      if (now < stage.since + settleMs) return stage.since + settleMs;
      // Past the bound, a list that fails must not keep the turn.
      const asking = this.#replacements.areReady(name, turn, context);
      const areReady = await (now < stage.until ? asking : asking.catch(() => false));
      const retryAt = now + Math.min(10_000, Math.max(1000, (now - stage.since) / 5));
      if (!areReady && now < stage.until) return Math.min(retryAt, stage.until);
      if (!areReady) problem = "its pods' replacements are still not ready";
    }

    if (isWaiting(node)) this.#skippedAt.set(name, clock.elapsed());
    const outcome = await this.#writer.patch(node, {
      what: 'turn',
      cause: 'end',
      patch: { metadata: { uid, ...turnMetadata(undefined) } },
      report: (changed) => {
        if (changed.turn) return;
        const { reporter } = this.parts;
        if (problem) reporter.step(changed, 'TurnExpired', `The next node may drain: ${problem}.`);
        else reporter.step(changed, 'TurnEnded', 'The next node may drain.');
      },
    });
    return now + waitAfter(outcome);
  }
}
