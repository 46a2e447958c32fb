import type { LeaderContext } from '../kube/leader-election.ts';
import type { Notice, Source } from '../provider/notice.ts';
import { Controller, type ControllerOptions } from '../runtime/controller.ts';
import type { Clock } from '../util/clock.ts';
import type { OnDrainEnded } from './drain/acknowledger.ts';
import { DrainReconciler } from './drain/reconciler.ts';
import { DryRun } from './dry-run.ts';
import { ConditionReconciler } from './notices/condition-reconciler.ts';
import { NoticeStore } from './notices/store.ts';
import type { AgentParts } from './parts.ts';

export interface NodeControllerOptions {
  /** For a cloud's agent, which the first release's marks belong to. */
  adoptsMarks: boolean;
  /** Keeps to the Nodes that a source has told of: the others may be another project's. */
  onlyAnswered?: boolean;
  onDrainEnded?: OnDrainEnded;
}

/** Answers notices with marks and actions, each in a queue of its own, and retries until they hold. */
export class NodeController {
  readonly #store: NoticeStore;
  readonly #conditions: ConditionReconciler;
  readonly #marks: Controller;
  /** A dry run has none: its one queue logs both. */
  readonly #actions: { queue: Controller; drains: DrainReconciler } | undefined;

  constructor(
    parts: AgentParts,
    sources: readonly Source[],
    local: LeaderContext,
    { adoptsMarks, onlyAnswered, onDrainEnded }: NodeControllerOptions,
  ) {
    const leader = { ...local, clock: cloudClock(local.clock, sources) };
    const { clock } = leader;
    const store = (this.#store = new NoticeStore(sources, { adoptsMarks, clock }));
    this.#conditions = new ConditionReconciler(parts, store, leader);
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
      // The queue's name is a released label of metrics.
      this.#marks = run('rehearsal', 10_000, new DryRun(parts, store, clock));
    } else {
      const drains = new DrainReconciler(parts, store, leader, {
        enqueue: (name) => queue.enqueue(name),
        onDrainEnded,
      });
      const queue: Controller = run('actions', 2000, drains);
      this.#marks = run('marks', 1000, this.#conditions);
      this.#actions = { queue, drains };
    }
    const onNode = (name: string) => {
      if (!onlyAnswered || store.has(name)) this.#enqueue(name, false);
    };
    parts.nodes.onChange(leader.signal, onNode);
    // A new leader finds what another has left unfinished.
    for (const [name, node] of parts.nodes.entries()) {
      if (node.notices ?? node.cordonedFor[0]) onNode(name);
    }
  }

  post(nodeName: string, source: Source, notices: readonly Notice[], isPartial = false): void {
    if (!this.#store.post(nodeName, source, notices, isPartial)) return;
    if (notices.length > 0) this.#conditions.onNotice(nodeName);
    this.#enqueue(nodeName, notices.length > 0);
  }

  /** For a Node that is gone, or that now stands for another machine. */
  forget(nodeName: string): void {
    this.#store.forget(nodeName);
  }

  async stopped(): Promise<void> {
    await Promise.all([this.#marks.stopped(), this.#actions?.queue.stopped()]);
    await this.#actions?.drains.stopped();
  }

  #enqueue(name: string, urgent: boolean): void {
    this.#marks.enqueue(name, { urgent });
    this.#actions?.queue.enqueue(name, { urgent });
  }
}

/** Deadlines are on the cloud's clock, which a node's own can be far from. */
function cloudClock(local: Clock, sources: readonly Source[]): Clock {
  const source = sources.find((candidate) => 'now' in candidate);
  return {
    now: () => source?.now?.() ?? local.now(),
    elapsed: () => local.elapsed(),
    after: (delayMs, action) => local.after(delayMs, action),
  };
}
