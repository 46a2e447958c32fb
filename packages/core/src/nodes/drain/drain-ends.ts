import type { LeaderContext } from '../../kube/leader-election.ts';
import { listAll } from '../../kube/list.ts';
import { Controller, type ReconcileContext, type Result } from '../../runtime/controller.ts';
import { withTimeout } from '../../util/timeout.ts';
import { noticeKey } from '../model/notice-record.ts';
import type { AgentParts } from '../model/parts.ts';
import { podSchema, podsOn } from '../model/pod.ts';
import type { NoticeStore } from '../notices/store.ts';
import type { Decision } from '../plan/decide.ts';
import type { Drain } from '../plan/drain.ts';
import { podsLeft, type EmptyNode } from '../plan/phase.ts';
import { volumesOf } from './volumes.ts';

interface End {
  decision: Decision;
  drain: Drain;
  empty?: EmptyNode;
  acknowledged: Set<string>;
  isQueued?: boolean;
}

/** For a node that looks empty: proves that by a fresh list, and then lets its event start. */
export class DrainEnds {
  readonly #controller: Controller;
  readonly #ends = new Map<string, End>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
    private readonly terms: { sparedPod: string | undefined; onChange(): void },
  ) {
    this.#controller = new Controller(
      {
        name: 'drain-ends',
        reconcile: (name, context) => this.#reconcile(name, context),
        // Such a list may go to etcd and read every pod in the cluster.
        workersPerLane: 2,
        timeoutMs: 30_000,
        backoff: { baseMs: 250, maxMs: 5000 },
        metrics: parts.metrics,
      },
      leader,
    );
  }

  emptyOf(name: string): EmptyNode | undefined {
    return this.#ends.get(name)?.empty;
  }

  /** With no decision, or one that has pods left, what was proved of the Node is forgotten. */
  follow(name: string, decision: Decision | undefined): void {
    const drain = decision?.looksEmpty && decision.drain;
    if (!drain) return void this.#ends.delete(name);
    const end = Object.assign(this.#ends.get(name) ?? { acknowledged: new Set<string>() }, {
      decision,
      drain,
    }) as End;
    this.#ends.set(name, end);
    if (end.isQueued || (end.empty && this.#toAcknowledge(end).length === 0)) return;
    end.isQueued = true;
    this.#controller.enqueue(name);
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  /** As their sources give them now: one may have been withdrawn or changed meanwhile. */
  #toAcknowledge({ decision, drain, acknowledged }: End) {
    // An event that has had no turn must not start early, beside those that have.
    if (decision.phase !== 'drained' || decision.isPaused || drain.record?.isForced) return [];
    return drain.notices.flatMap((notice) => {
      if (!notice.acknowledgeable || acknowledged.has(noticeKey(notice))) return [];
      const { source, given } = this.store.sourceOf(drain.node.metadata.name, notice) ?? {};
      const acknowledge = source?.acknowledge?.bind(source);
      return acknowledge && given?.acknowledgeable ? { given, acknowledge } : [];
    });
  }

  async #reconcile(name: string, context: ReconcileContext): Promise<Result> {
    const end = this.#ends.get(name);
    if (!end) return { next: 'done' };
    if (!end.empty) {
      const empty = await this.#prove(end.drain, context);
      if (!empty) return { next: 'after', delayMs: 2000 };
      end.empty = empty;
      this.terms.onChange();
    }
    for (const { given, acknowledge } of this.#toAcknowledge(end)) {
      const limits = { clock: this.leader.clock, timeoutMs: 10_000, signal: context.signal };
      await withTimeout(limits, (limit) => acknowledge(given, limit));
      end.acknowledged.add(noticeKey(given));
      const message = `Told the cloud that ${given.type} event ${given.id} may start.`;
      this.parts.reporter.step(end.drain.node, 'Acknowledged', message);
    }
    end.isQueued = false;
    return { next: 'done' };
  }

  async #prove(drain: Drain, context: ReconcileContext): Promise<EmptyNode | undefined> {
    const { actionClient } = this.parts;
    const selection = { ...podsOn(drain.node.metadata.name), timeoutMs: 10_000 };
    const skip = (problem: string) => context.log.warn(problem);
    const pods = await listAll(actionClient, selection, podSchema, context.signal, skip);
    if (podsLeft(drain, pods, this.leader.clock.now(), this.terms.sparedPod).length > 0)
      return undefined;
    const staying = pods.filter(({ isFinished, stopping }) => !isFinished && !stopping);
    return {
      keptVolumes: drain.node.volumes ? await volumesOf(staying, actionClient, context) : [],
    };
  }
}
