import type { LeaderContext } from '../../kube/leader-election.ts';
import type { FleetAnswer, FleetSource } from '../../provider/notice.ts';
import { listSome } from '../../status/summary.ts';
import { childController } from '../../util/timeout.ts';
import type { Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import type { ClusterNodes } from './cluster.ts';

export const unwatchedReasons = [
  'NoProviderID',
  'ForeignProviderID',
  'NoMachinesListed',
  'MachineNotSeen',
] as const;

export type Unwatched = Record<(typeof unwatchedReasons)[number], string[]>;

/** Polls one source about all of a cluster's machines, and names the Nodes that it says nothing of. */
export class Fleet {
  #pollEarly;
  /** The machines whose Nodes have registered since the last poll began. */
  #registered: Set<string>;
  readonly #problems = new Map<string, string>();
  /** The Nodes that the last answer said nothing about, and why. */
  unwatched: Unwatched | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly cluster: ClusterNodes,
    private readonly source: FleetSource,
    private readonly leader: LeaderContext,
  ) {
    this.#pollEarly = childController(leader.signal);
    this.#registered = this.cluster.machineIds();
  }

  async run(): Promise<void> {
    const { parts, source, leader } = this;
    parts.nodes.onChange(leader.signal, (_, { before, after }) => {
      const isSame = before?.metadata.uid === after?.metadata.uid;
      if (isSame && before?.providerID === after?.providerID) return;
      // Its machine may have started or stopped since the last poll, so the cloud is asked again.
      const machine = this.cluster.machineOf(after);
      if (machine === undefined) return;
      this.#registered.add(machine);
      this.#pollEarly.abort();
    });
    const { name, intervalMs, timeoutMs } = source;
    const poll = (signal: AbortSignal) => {
      this.#pollEarly.release();
      this.#pollEarly = childController(leader.signal);
      const registered = this.#registered;
      this.#registered = new Set();
      const tellLater = (more: FleetAnswer) => {
        for (const [, node] of parts.nodes.entries()) this.#post(node, more);
      };
      return source.poll(this.cluster.machineIds(), signal, tellLater, registered);
    };
    const polled = { name, intervalMs, timeoutMs, poll, pollEarly: () => this.#pollEarly.signal };
    await parts.poller.run(polled, (all) => this.#share(all), leader);
  }

  #post(node: Node, answer: FleetAnswer): keyof Unwatched | undefined {
    const machine = this.cluster.machineOf(node);
    if (machine === undefined) return node.providerID ? 'ForeignProviderID' : 'NoProviderID';
    const notices = answer.get(machine);
    if (!notices) return answer.size === 0 ? 'NoMachinesListed' : 'MachineNotSeen';
    // The cloud was asked before this Node registered. The next poll is on its way.
    if (this.#registered.has(machine)) return undefined;
    this.cluster.post(this.source, machine, notices);
    return undefined;
  }

  #share(answer: FleetAnswer): void {
    const unwatched: Unwatched = {
      NoProviderID: [],
      ForeignProviderID: [],
      NoMachinesListed: [],
      MachineNotSeen: [],
    };
    for (const [name, node] of this.parts.nodes.entries()) {
      const reason = this.#post(node, answer);
      if (reason) unwatched[reason].push(name);
    }
    this.unwatched = unwatched;
    for (const reason of unwatchedReasons) this.#warn(reason, unwatched[reason]);
  }

  #warn(reason: keyof Unwatched, names: readonly string[]): void {
    const some = listSome(names);
    const hasChanged = some !== '' && this.#problems.get(reason) !== some;
    this.#problems.set(reason, some);
    if (!hasChanged) return;
    const why = {
      NoProviderID: "they have no providerID. The cloud's controller manager sets it.",
      ForeignProviderID: 'their providerID is of another cloud or region.',
      NoMachinesListed: `the cloud shows no machines at all. ${this.source.adviceIfUnseen}`,
      MachineNotSeen: `the cloud does not show their machines. ${this.source.adviceIfUnseen}`,
    };
    this.leader.log.warn({ reason }, `Nodes ${some} are not watched: ${why[reason]}`);
  }
}
