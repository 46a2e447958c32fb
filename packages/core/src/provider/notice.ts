export type NoticeKind = 'termination' | 'maintenance' | 'rebalance';

/** A cloud's word that something will happen to a machine. */
export interface Notice {
  kind: NoticeKind;
  /** The cloud's ID for it, or another that stays the same while it stands. */
  id: string;
  /** The cloud's name for the event, such as `system-reboot`. */
  type: string;
  /** One sentence, the same on every poll. */
  description: string;
  /** In epoch milliseconds, if known. */
  deadline?: number | undefined;
  /** Maintenance that has begun. Without this or a deadline, maintenance is only marked. */
  underWay?: boolean;
  /** Pods live through it, as through a freeze or a live migration, so it is only ever marked. */
  harmless?: boolean;
  /** Its source may start it, once the node is drained. */
  acknowledgeable?: boolean;
  /** The machine or its disk does not come back from this maintenance, so no pod can outlive it. */
  forGood?: boolean;
  /** The machine's own user asked for it, so its action waits for no lead, window or turn. */
  isRequested?: boolean;
  /** A termination with no deadline, for which a coordinator may find one within moments. */
  mayGetDeadline?: boolean;
}

export interface Source {
  /** A metric label. */
  name: string;
  /**
   * Names the annotation that holds its notices on a Node; else `name` does. Sources that read one
   * service share it: their notice is withdrawn only when all of its kind have answered.
   */
  owner?: string;
  /** The time on the cloud's clock, in epoch milliseconds, if its replies tell. */
  now?(): number;
  /** The kinds that it can give, and so the kinds that its silence withdraws. */
  kinds: readonly NoticeKind[];
  intervalMs: number;
  timeoutMs: number;
  /** Tells the cloud that an `acknowledgeable` event may start. If it throws, it is tried again. */
  acknowledge?(notice: Notice, signal: AbortSignal): Promise<void>;
}

/** One thing that an agent asks the cloud about its own machine. Each is polled by itself. */
export interface NoticeSource extends Source {
  /**
   * The notices that stand now; none is an all-clear. It throws on an answer that it does not
   * understand, which is neither, and a `PartialAnswer` if it understands a part. `shown` has the
   * IDs of the notices on the Node, which outlast a restart.
   */
  poll(signal: AbortSignal, shown?: readonly string[]): Promise<Notice[]>;
}

/**
 * The notices that stand now, by machine ID. Undefined is for a machine of ours whose state says
 * nothing. Of one that is left out, nothing is known.
 */
export type FleetAnswer = ReadonlyMap<string, readonly Notice[] | undefined>;

/**
 * `off` only if the machine is certainly off, with no task pending, and not hibernated. `gone` is off
 * with no way to start again, and `going` is on its way there.
 */
export type PowerState = 'on' | 'off' | 'going' | 'gone';

/** Reads the cloud afresh. Of a machine that is left out, nothing certain is known. */
export type PowerStates = (
  machines: readonly string[],
  signal: AbortSignal,
) => Promise<ReadonlyMap<string, PowerState>>;

/** What one agent for a whole cluster asks the cloud's API. */
export interface FleetSource extends Source {
  /** The machine's ID in a Node's `providerID`, or undefined if it is another cloud's or region's. */
  machineOf(providerID: string): string | undefined;
  /** What to check when the cloud does not show a Node's machine, as a sentence. */
  adviceIfUnseen: string;
  /** Agents of one cluster that watch different machines, as in two regions, each have a Lease. */
  scope: string | undefined;
  /** Given under `--out-of-service`. */
  powerStates?: PowerStates | undefined;
  /**
   * `machines` are those that have a Node. An all-clear for another spares a poll when its Node comes.
   * `tellLater` takes what a slow question finds out after the poll has answered.
   * `registered` are those whose Node has come since the last poll began. A source that remembers
   * answers must give them no notice from an earlier one.
   */
  poll(
    machines: ReadonlySet<string>,
    signal: AbortSignal,
    tellLater: (more: FleetAnswer) => void,
    registered?: ReadonlySet<string>,
  ): Promise<FleetAnswer>;
}
