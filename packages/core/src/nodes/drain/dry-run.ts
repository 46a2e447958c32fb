import { listAll } from '../../kube/list.ts';
import type { ReconcileContext, Result } from '../../runtime/controller.ts';
import type { Clock } from '../../util/clock.ts';
import { keyOf } from '../../util/object-key.ts';
import { causesOf, cordonPatch } from '../model/cordon.ts';
import { markChanges } from '../model/marks.ts';
import type { AgentParts } from '../model/parts.ts';
import { podSchema, podsOn } from '../model/pod.ts';
import { requeueAt } from '../model/requeue.ts';
import { standingNotices } from '../notices/standing.ts';
import type { NoticeStore } from '../notices/store.ts';
import { cordonPlan } from '../plan/cordon.ts';
import { actionSpan, drainOf, earliest } from '../plan/drain.ts';
import { podsLeft, stays } from '../plan/phase.ts';

/** `--dry-run`: says once what would be written. Not even a mark is, since a mark can cost a machine. */
export class DryRun {
  readonly #said = new Map<string, readonly string[]>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly clock: Clock,
  ) {}

  async reconcile(name: string, { log, signal }: ReconcileContext): Promise<Result> {
    const node = this.parts.nodes.get(name);
    if (!node) {
      this.#said.delete(name);
      return { next: 'done' };
    }
    const now = this.clock.now();
    const standing = standingNotices(node, this.store.answers(name), this.parts.flags, now);
    const coming = drainOf(node, standing.notices, now);
    const drain = coming && coming.dueAt <= now ? coming : undefined;
    const waits = drain?.needsTurn === true && drain.notices.every((one) => one.waitsForTurn);
    const cordon = cordonPlan({ node, standing }, waits ? undefined : drain, now);

    const lines = markChanges(node, standing, now).map(
      ({ type, status, reason, message }) => `Would set ${type}=${status}, ${reason}: ${message}`,
    );
    if (cordon.undoes && !drain) lines.push('Would undo what an earlier run did.');
    if (waits) lines.push('Would wait for a turn, and then cordon and drain.');
    if (cordonPatch(node, cordon.notices, false)) {
      lines.push(`Would cordon for ${causesOf(cordon.notices).join(', ')}.`);
    }
    if (drain) {
      const skip = (problem: string) => log.warn(problem);
      const pods = await listAll(this.parts.client, podsOn(name), podSchema, signal, skip);
      const leaving = podsLeft(drain, pods, now, this.parts.ownPod)
        .filter((pod) => !stays(drain, pod))
        .sort(
          (a, b) => Number(a.isCritical) - Number(b.isCritical) || b.graceSeconds - a.graceSeconds,
        );
      lines.push(...leaving.map(({ metadata }) => `Would evict pod ${keyOf(metadata)}.`));
    }
    for (const { acknowledgeable, id } of waits ? [] : (drain?.notices ?? [])) {
      if (acknowledgeable) lines.push(`Would acknowledge event ${id}.`);
    }

    const said = this.#said.get(name) ?? [];
    for (const line of lines) if (!said.includes(line)) log.info({ dryRun: true }, line);
    this.#said.set(name, lines);
    const edges = standing.notices.flatMap((notice) => Object.values(actionSpan(notice)));
    return requeueAt(earliest([standing.changesAt, ...edges.filter((at) => at > now)]), now);
  }
}
