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
import { Grants, type TurnScope } from './grants.ts';
import { isDead, isWaiting, turnStage } from './plan.ts';
import { turnMetadata, type Turn } from './record.ts';
import { Replacements } from './replacements.ts';

/** One plan serves a burst of changes. */
const planDelayMs = 100;
/** A pod's controller needs a moment to make its replacement. */
const settleMs = 2000;
const grantsKey = 'grants';

/** Each plan reads every Node, so a storm of terminations, which take no turns, must not set it off. */
const mayTakeTurn = ({ notices = [] }: Node) => notices.some(({ kind }) => kind !== 'termination');

/** Grants turns in one queue of one key, and taints nodes and ends their turns in another. */
export class TurnReconciler {
  readonly #writer: NodeWriter;
  readonly #replacements: Replacements;
  readonly #nodes: Controller;
  readonly #grants: Grants;
  readonly #grantQueue: Controller;

  constructor(
    private readonly parts: AgentParts,
    private readonly scope: TurnScope,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#replacements = new Replacements(parts);
    this.#grants = new Grants(parts, scope, this.#writer, leader);
    const run = (name: string, reconcile: ControllerOptions['reconcile']) => {
      const limits = {
        workersPerLane: 8,
        timeoutMs: 120_000,
        backoff: { baseMs: 250, maxMs: 10_000 },
      };
      return new Controller({ name, reconcile, metrics: parts.metrics, ...limits }, leader);
    };
    this.#nodes = run('turns', (name, context) => this.#reconcileNode(name, context));
    this.#grantQueue = run('turn-grants', (_, context) => this.#grants.reconcile(context));
  }

  async run(): Promise<void> {
    const { nodes } = this.parts;
    const onChange = (name: string, { before, after }: { before?: Node; after?: Node }) => {
      const isInvolved = (node?: Node) =>
        node && (node.turn ?? (mayTakeTurn(node) || hasTaint(node, maintenanceTaint)));
      if (!isInvolved(before) && !isInvolved(after)) return;
      this.#nodes.enqueue(name);
      this.#grantQueue.enqueue(grantsKey, { delayMs: planDelayMs });
    };
    nodes.onChange(this.leader.signal, onChange);
    for (const [name, after] of nodes.entries()) onChange(name, { after });
    await Promise.all([this.#nodes.stopped(), this.#grantQueue.stopped()]);
  }

  async #reconcileNode(name: string, context: ReconcileContext): Promise<Result> {
    const node = this.#writer.current(name);
    if (!node || !mayTakeTurn(node)) this.#grants.forget(name);
    if (!node || !this.scope.covers(node)) return { next: 'done' };
    // The turn comes first, so that a taint that can't be written keeps no other node waiting.
    const turnAt = node.turn ? await this.#reconcileTurn(node, node.turn, context) : Infinity;
    const taintAt = await this.#reconcileTaint(this.#writer.current(name) ?? node);
    return requeueAt(Math.min(taintAt, turnAt), this.leader.clock.now());
  }

  /** The taint stays until the drain has begun, so that the cordon takes over with no gap. */
  async #reconcileTaint(node: Node): Promise<number> {
    const isWanted = isWaiting(node);
    if (isWanted === hasTaint(node, maintenanceTaint)) return Infinity;
    const patch = taintPatch(node, maintenanceTaint, isWanted);
    const write = { what: 'maintenance taint', cause: String(isWanted), patch };
    return this.leader.clock.now() + waitAfter(await this.#writer.patch(node, write));
  }

  /** Gives the time at which to reconcile again. */
  async #reconcileTurn(node: Node, turn: Turn, context: ReconcileContext): Promise<number> {
    const { clock } = this.leader;
    const { name, resourceVersion } = node.metadata;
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

    const outcome = await this.#writer.patch(node, {
      what: 'turn',
      cause: 'end',
      // A watch that has fallen behind would make a drain look as if it had never begun.
      patch: { metadata: { resourceVersion, ...turnMetadata(undefined) } },
      report: (changed) => {
        if (changed.turn) return;
        // A node that was only down may have another turn as soon as it is back.
        if (isWaiting(changed) && !isDead(changed)) this.#grants.skip(name);
        const { reporter } = this.parts;
        if (problem) reporter.step(changed, 'TurnExpired', `The next node may drain: ${problem}.`);
        else reporter.step(changed, 'TurnEnded', 'The next node may drain.');
      },
    });
    return now + waitAfter(outcome);
  }
}
