import type { LeaderContext } from '../../kube/leader-election.ts';
import { listAll } from '../../kube/list.ts';
import type { ReconcileContext, Result } from '../../runtime/controller.ts';
import { backoffDelay } from '../../util/backoff.ts';
import type { NodeWriter } from '../node-writer.ts';
import { nodes as nodeResource, nodeSchema, type Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import { acknowledges, isWaiting, planGrants, turnLimit, type MaxDraining } from './plan.ts';
import { turnLabel, turnMetadata } from './record.ts';
import { Replacements } from './replacements.ts';

/** Nodes that share a window ask at about the same time, and are tainted and ranked before any moves. */
const gatherMs = 2000;
/** A drain without a turn gives up its room with no change to its Node. */
const replanEveryMs = 15_000;
/** Short at first, since all of a notice may be ten minutes. */
const skipBackoff = { baseMs: 30_000, maxMs: 10 * 60_000 };
/** A node whose grant has failed this often in a row is skipped. */
const maxFailures = 3;

export interface TurnScope {
  maxDraining: MaxDraining;
  covers(node: Node): boolean;
}

/** Grants turns, one after another, so that the limit holds. */
export class Grants {
  readonly #replacements: Replacements;
  readonly #skips = new Map<string, { times: number; until: number }>();
  readonly #failures = new Map<string, number>();
  /** The cache may lack a turn: the last leader's, or one whose write got no answer. */
  #isInDoubt = true;
  #firstAskedAt: number | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly scope: TurnScope,
    private readonly writer: NodeWriter,
    private readonly leader: LeaderContext,
  ) {
    this.#replacements = new Replacements(parts);
  }

  /** For a node that would keep the others from their turns. It pauses, and then comes last. */
  skip(name: string): void {
    const times = this.#skips.get(name)?.times ?? 0;
    const until = this.leader.clock.elapsed() + backoffDelay(times, skipBackoff);
    this.#failures.delete(name);
    this.#skips.set(name, { times: times + 1, until });
  }

  forget(name: string): void {
    this.#failures.delete(name);
    this.#skips.delete(name);
  }

  async reconcile(context: ReconcileContext): Promise<Result> {
    const { clock } = this.leader;
    const nodes = [...this.parts.nodes.entries()].flatMap(([, node]) =>
      this.scope.covers(node) ? node : [],
    );
    if (!nodes.some(isWaiting)) {
      this.#firstAskedAt = undefined;
      return { next: 'done' };
    }
    const delayMs = (this.#firstAskedAt ??= clock.elapsed()) + gatherMs - clock.elapsed();
    if (delayMs > 0) return { next: 'after', delayMs };
    if (this.#isInDoubt) {
      await this.#readTurns(context);
      return { next: 'again' };
    }

    const limit = turnLimit(this.scope.maxDraining, nodes.length);
    const skipOf = ({ metadata }: Node) => this.#skips.get(metadata.name);
    const [node] = planGrants(nodes, {
      limit,
      now: clock.now(),
      skipped: (one) => clock.elapsed() < (skipOf(one)?.until ?? -Infinity),
      timesSkipped: (one) => skipOf(one)?.times ?? 0,
    });
    if (!node) return { next: 'after', delayMs: replanEveryMs };
    await this.#grantTo(node, limit, context);
    return { next: 'again' };
  }

  async #readTurns({ log, signal }: ReconcileContext): Promise<void> {
    const { actionClient, nodes } = this.parts;
    const selection = { resource: nodeResource, labelSelector: turnLabel, timeoutMs: 10_000 };
    const skip = (problem: string) => log.warn(problem);
    for (const node of await listAll(actionClient, selection, nodeSchema, signal, skip)) {
      const { name } = node.metadata;
      if (!nodes.get(name)) throw new Error(`the watch has not yet shown Node ${name}`);
      nodes.refresh(node);
    }
    this.#isInDoubt = false;
  }

  async #grantTo(node: Node, limit: number, context: ReconcileContext): Promise<void> {
    const { name, uid } = node.metadata;
    const workloads = await this.#replacements.workloadsOn(name, context);
    const turn = { workloads, untilOver: acknowledges(node), grantedAt: this.leader.clock.now() };
    const report = (changed: Node) => {
      const message = `It may drain now. The limit of nodes that do so at once is ${limit}.`;
      if (changed.turn) this.parts.reporter.step(changed, 'TurnGranted', message);
    };
    const patch = { metadata: { uid, ...turnMetadata(turn) } };
    try {
      const outcome = await this.writer.patch(node, {
        what: 'turn',
        cause: 'grant',
        patch,
        report,
      });
      const isGranted = outcome.is === 'written' && outcome.node.turn;
      if (isGranted) this.#failures.delete(name);
      else if (outcome.is !== 'outdated') this.skip(name);
    } catch (error) {
      this.#isInDoubt = true;
      const failures = (this.#failures.get(name) ?? 0) + 1;
      if (failures < maxFailures) this.#failures.set(name, failures);
      else this.skip(name);
      throw error;
    }
  }
}
