import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Notice, Source } from '../../provider/notice.ts';
import { Controller } from '../../runtime/controller.ts';
import type { Clock } from '../../util/clock.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { NoticeReconciler } from '../notices/reconciler.ts';
import { NoticeStore } from '../notices/store.ts';
import { Drainer, type DrainerOptions } from './drainer.ts';
import { DryRun } from './dry-run.ts';

export interface NodeControllerOptions extends Omit<DrainerOptions, 'cloudClock'> {
  /** For a cloud's agent, to which a mark with no notice beside it belongs. */
  adoptsMarks: boolean;
  /** Keeps to the Nodes that a source has told of: the others may be another project's. */
  onlyAnswered?: boolean | undefined;
}

/** Finding and acting are separate: notices go on the Node in one queue, and the drainer acts on them. */
export class NodeController {
  /** A dry run has none. */
  readonly drainer: Drainer | undefined;
  readonly #store: NoticeStore;
  readonly #notices: NoticeReconciler;
  readonly #marks: Controller;

  constructor(
    parts: AgentParts,
    sources: readonly Source[],
    local: LeaderContext,
    options: NodeControllerOptions,
  ) {
    const { adoptsMarks, onlyAnswered } = options;
    const { serverClock } = parts.client;
    const clock = cloudClock(serverClock, sources);
    const store = (this.#store = new NoticeStore(sources, { adoptsMarks, clock }));
    const covers = (node: Node) =>
      (options.covers?.(node) ?? true) && (!onlyAnswered || store.has(node.metadata.name));
    this.#notices = new NoticeReconciler(parts, store, { ...local, clock });
    const { dryRun } = parts.flags;
    const worker = dryRun ? new DryRun(parts, store, clock) : this.#notices;
    this.#marks = new Controller(
      {
        name: dryRun ? 'rehearsal' : 'marks',
        reconcile: (name, context) => worker.reconcile(name, context),
        // Each worker needs a TLS handshake, and more of those make a burst of marks slower.
        workersPerLane: 8,
        timeoutMs: 30_000,
        backoff: { baseMs: 100, maxMs: dryRun ? 10_000 : 1000 },
        metrics: parts.metrics,
      },
      local,
    );
    const drainer = { ...options, covers, cloudClock: clock };
    this.drainer = dryRun
      ? undefined
      : new Drainer(parts, store, { ...local, clock: serverClock }, drainer);

    parts.nodes.onChange(local.signal, (name, { after }) => {
      if (!after || covers(after)) this.#marks.enqueue(name);
    });
    // A new leader finds what another has left unfinished.
    for (const [name, node] of parts.nodes.entries()) {
      if (node.ownAnnotations && covers(node)) this.#marks.enqueue(name);
    }
  }

  post(nodeName: string, source: Source, notices: readonly Notice[], isPartial = false): void {
    if (!this.#store.post(nodeName, source, notices, isPartial)) return;
    if (notices.length > 0) this.#notices.onNotice(nodeName);
    this.#marks.enqueue(nodeName, { urgent: notices.length > 0 });
    this.drainer?.enqueue(nodeName);
  }

  /** For a Node that is gone, or that now stands for another machine. */
  forget(nodeName: string): void {
    this.#store.forget(nodeName);
  }

  async stopped(): Promise<void> {
    await Promise.all([this.#marks.stopped(), this.drainer?.stopped()]);
  }
}

/** Deadlines are on the cloud's clock. The API server's stands in for it, and a program's own for neither. */
function cloudClock(server: Clock, sources: readonly Source[]): Clock {
  const source = sources.find((candidate) => 'now' in candidate);
  return {
    now: () => source?.now?.() ?? server.now(),
    elapsed: () => server.elapsed(),
    after: (delayMs, action) => server.after(delayMs, action),
  };
}
