import { Fleet, type Question } from '../../cloud/fleet.ts';
import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Cluster, CoordinatorCloud } from '../../provider/coordinator.ts';
import type { FleetAnswer, FleetSource } from '../../provider/notice.ts';
import { listSome } from '../../status/summary.ts';
import { sleep } from '../../util/clock.ts';
import { SayOnce } from '../../util/say-once.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';

export const unwatchedReasons = [
  'NoProviderID',
  'ForeignProviderID',
  'NoMachinesListed',
  'MachineNotSeen',
] as const;

export type Unwatched = Record<(typeof unwatchedReasons)[number], string[]>;

const countEveryMs = 10_000;

/** Runs a cloud's source for all machines, if it has one, and names the Nodes that nothing watches. */
export class Coverage {
  readonly #said = new SayOnce();
  unwatched: Unwatched | undefined;

  constructor(
    private readonly parts: Pick<AgentParts, 'nodes'>,
    private readonly cluster: Cluster,
    private readonly cloud: CoordinatorCloud,
    private readonly leader: LeaderContext,
  ) {}

  async run(): Promise<void> {
    if (this.cloud.polled) return this.#poll(this.cloud.polled);
    const { clock, signal } = this.leader;
    while (!signal.aborted) {
      this.#count(undefined);
      await sleep(clock, countEveryMs, signal);
    }
  }

  #poll(source: FleetSource): Promise<void> {
    const { cluster, leader } = this;
    const read = ({ tellLater, registered }: Question, signal: AbortSignal) =>
      source.poll(new Set(cluster.machines().map(({ id }) => id)), signal, tellLater, registered);
    const fleet = new Fleet({ source, read, coversAll: true }, cluster, leader);
    return fleet.run((answer) => this.#count(answer));
  }

  #reasonFor({ providerID }: Node, answer: FleetAnswer | undefined): keyof Unwatched | undefined {
    if (!providerID) return 'NoProviderID';
    if (this.cloud.hasNoMachine?.(providerID)) return undefined;
    const machine = this.cloud.machineOf(providerID);
    if (machine === undefined) return 'ForeignProviderID';
    if (!answer || answer.has(machine)) return undefined;
    return answer.size === 0 ? 'NoMachinesListed' : 'MachineNotSeen';
  }

  #count(answer: FleetAnswer | undefined): void {
    const unwatched: Unwatched = {
      NoProviderID: [],
      ForeignProviderID: [],
      NoMachinesListed: [],
      MachineNotSeen: [],
    };
    for (const [name, node] of this.parts.nodes.entries()) {
      const reason = this.#reasonFor(node, answer);
      if (reason) unwatched[reason].push(name);
    }
    this.unwatched = unwatched;
    for (const reason of unwatchedReasons) this.#warn(reason, listSome(unwatched[reason]));
  }

  #warn(reason: keyof Unwatched, names: string): void {
    if (!this.#said.isNew(reason, names) || names === '') return;
    const advice = this.cloud.polled?.adviceIfUnseen ?? '';
    const why = {
      NoProviderID: "they have no providerID. The cloud's controller manager sets it.",
      ForeignProviderID: 'their providerID is of another cloud or region.',
      NoMachinesListed: `the cloud shows no machines at all. ${advice}`,
      MachineNotSeen: `the cloud does not show their machines. ${advice}`,
    };
    this.leader.log.warn({ reason }, `Nodes ${names} are not watched: ${why[reason]}`);
  }
}
