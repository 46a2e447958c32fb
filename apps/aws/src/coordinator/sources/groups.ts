import { inChunks, type Cluster, type Clock } from '@bellwether/core/provider';
import { maxInstanceIds, type AutoScaling } from '../../queries/lifecycle.ts';
import type { Member } from '../lifecycle.ts';

/** An instance that is in no group may be attached to one later. */
const placeAgainAfterMs = 10 * 60_000;

/** Lists the cluster's own groups and no others, since AWS throttles a large list. */
export class Groups {
  /** Those that have had a Node here. Another cluster's groups may have hooks of the same names. */
  readonly #names = new Set<string>();
  /** The machines that no list will show, and when each was last asked about by itself. */
  #placedAt = new Map<string, number>();
  #serving = new Set<string>();

  constructor(
    private readonly api: Pick<AutoScaling, 'members' | 'membersOf'>,
    private readonly cluster: Cluster,
    private readonly clock: Clock,
  ) {}

  /** A list leaves out warm pools, so a machine that drops out of it is asked about by itself. */
  async members(signal: AbortSignal): Promise<(Member & { hasServed: boolean })[]> {
    const listed = await this.api.membersOf([...this.#names], signal);
    const shown = new Set(listed.map(({ id }) => id));
    const unlisted = this.cluster.machines().flatMap(({ id }) => (shown.has(id) ? [] : id));
    this.#placedAt = new Map(unlisted.map((id) => [id, this.#placedAt.get(id) ?? -Infinity]));
    const now = this.clock.elapsed();
    const due = unlisted.filter((id) => now - (this.#placedAt.get(id) ?? 0) >= placeAgainAfterMs);

    const all = [...listed];
    for (const ids of inChunks(due, maxInstanceIds)) {
      const members = await this.api.members(ids, signal);
      all.push(...members);
      for (const id of ids) this.#placedAt.set(id, now);
      for (const { id, group, state } of members) {
        this.#names.add(group);
        if (!state.startsWith('Warmed:')) this.#placedAt.delete(id);
      }
    }
    const served = this.#serving;
    this.#serving = new Set(all.flatMap(({ id, state }) => (state === 'InService' ? id : [])));
    return all.map((member) => ({ ...member, hasServed: served.has(member.id) }));
  }
}
