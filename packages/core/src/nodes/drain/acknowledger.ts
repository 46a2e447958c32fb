import type { DrainOutcome } from '../../provider/coordinator.ts';
import type { Clock } from '../../util/clock.ts';
import { withTimeout } from '../../util/timeout.ts';
import type { NodeReporter } from '../node-reporter.ts';
import type { Node } from '../node.ts';
import type { NoticeRecord } from '../notices/record.ts';
import type { NoticeStore } from '../notices/store.ts';
import type { Drain, DrainTarget } from './drain.ts';
import { volumesToDetach } from './pods.ts';

/** Volumes are waited for until this long before the deadline. */
const nearlyUpMs = 5000;
/** With no deadline, a volume that never detaches must not hold the event for good. */
const maxVolumeWaitMs = 120_000;

export type OnDrainEnded = (node: Node, noticeId: string, outcome: DrainOutcome) => void;

/** Tells how each notice's drain ended, and the cloud that a drained node's event may start. */
export class Acknowledger {
  readonly #acknowledged = new Set<string>();
  readonly #ended = new Map<string, DrainOutcome>();
  #drainedAt: number | undefined;

  constructor(
    private readonly reporter: NodeReporter,
    private readonly store: NoticeStore,
    private readonly clock: Clock,
    private readonly onDrainEnded: OnDrainEnded | undefined,
  ) {}

  /** Gives the time at which to call it again, or Infinity. */
  async reconcile({ node, notices }: DrainTarget, drain: Drain, signal: AbortSignal) {
    const now = this.clock.now();
    // A notice may end and come again under one ID, while another keeps the drain going.
    for (const id of this.#ended.keys()) {
      if (!notices.some((notice) => notice.id === id)) this.#ended.delete(id);
    }
    const isDrained = drain.state?.reason === 'PodsEvicted';
    this.#drainedAt = isDrained ? (this.#drainedAt ?? now) : undefined;
    const due = notices.filter(
      ({ acknowledgeable, id }) => acknowledgeable && !this.#acknowledged.has(id),
    );
    if (drain.state?.reason === 'DeadlineMissed') this.#tellEnd(node, notices, 'outOfTime');
    if (this.#drainedAt === undefined) return Infinity;

    // A volume that is still attached when its machine goes is held for six more minutes.
    const { deadline } = drain;
    const until = deadline < Infinity ? deadline - nearlyUpMs : this.#drainedAt + maxVolumeWaitMs;
    if (now < until && volumesToDetach(node, drain.pods) > 0) return until;

    this.#tellEnd(node, notices, 'drained');
    for (const notice of due) {
      // The notice may have been withdrawn or changed meanwhile.
      const { source, given } = this.store.sourceOf(node.metadata.name, notice) ?? {};
      const acknowledge = source?.acknowledge?.bind(source);
      if (!acknowledge || !given?.acknowledgeable) continue;
      const limits = { clock: this.clock, timeoutMs: 10_000, signal };
      await withTimeout(limits, (limit) => acknowledge(given, limit));
      this.#acknowledged.add(notice.id);
      const message = `Told the cloud that ${notice.type} event ${notice.id} may start.`;
      this.reporter.step(node, 'Acknowledged', message);
    }
    return Infinity;
  }

  #tellEnd(node: Node, notices: readonly NoticeRecord[], outcome: DrainOutcome): void {
    for (const { id } of notices) {
      if (this.#ended.get(id) !== outcome) this.onDrainEnded?.(node, id, outcome);
      this.#ended.set(id, outcome);
    }
  }
}
