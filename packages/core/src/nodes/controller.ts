import type { LeaderContext } from '../kube/leader-election.ts';
import type { Notice, Source } from '../provider/notice.ts';
import { Controller, type ControllerOptions } from '../runtime/controller.ts';
import { DrainReconciler } from './drain/reconciler.ts';
import { DryRun } from './dry-run.ts';
import { ConditionReconciler } from './notices/condition-reconciler.ts';
import { NoticeStore } from './notices/store.ts';
import type { AgentParts } from './parts.ts';

/** Answers notices with marks and actions, each in a queue of its own, and retries until they hold. */
export class NodeController {
  readonly #store: NoticeStore;
  readonly #conditions: ConditionReconciler;
  readonly #marks: Controller;
  /** A dry run has none: its one queue logs both. */
  readonly #actions: Controller | undefined;

  constructor(parts: AgentParts, sources: readonly Source[], leader: LeaderContext) {
    const store = (this.#store = new NoticeStore(sources));
    const conditions = (this.#conditions = new ConditionReconciler(parts, store, leader));
    const run = (name: string, maxMs: number, worker: Pick<ControllerOptions, 'reconcile'>) =>
      new Controller(
        {
          name,
          reconcile: (key, context) => worker.reconcile(key, context),
          // Each worker needs a TLS handshake, and more of those make a burst of marks slower.
          workersPerLane: 8,
          timeoutMs: 30_000,
          backoff: { baseMs: 100, maxMs },
          metrics: parts.metrics,
        },
        leader,
      );
    if (parts.flags.dryRun) {
      this.#marks = run('rehearsal', 10_000, new DryRun(parts, store, leader.clock));
    } else {
      this.#marks = run('marks', 1000, conditions);
      this.#actions = run('actions', 2000, new DrainReconciler(parts, store, leader));
    }
    parts.nodes.onChange(leader.signal, (name) => this.#enqueue(name, false));
  }

  post(nodeName: string, source: Source, notices: readonly Notice[], isPartial = false): void {
    if (!this.#store.post(nodeName, source, notices, isPartial)) return;
    if (notices.length > 0) this.#conditions.onNews(nodeName);
    this.#enqueue(nodeName, notices.length > 0);
  }

  /** For a Node that is gone, or that now stands for another machine. */
  forget(nodeName: string): void {
    this.#store.forget(nodeName);
  }

  async stopped(): Promise<void> {
    await Promise.all([this.#marks.stopped(), this.#actions?.stopped()]);
  }

  #enqueue(name: string, urgent: boolean): void {
    this.#marks.enqueue(name, { urgent });
    this.#actions?.enqueue(name, { urgent });
  }
}
