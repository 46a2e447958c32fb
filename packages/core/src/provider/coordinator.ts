// What a cloud gives the coordinator, and what it gets from it.
import type { Polled } from '../runtime/poller.ts';
import type { Context } from '../util/context.ts';
import type { FleetSource, Notice, PowerStates, Source } from './notice.ts';

/** How a drain ended: the pods are gone and their volumes detached, or the deadline came first. */
export type DrainOutcome = 'drained' | 'outOfTime';

/** A machine that has a Node. */
export interface Machine {
  /** As `machineOf` gives it. */
  id: string;
  isReady: boolean;
  /**
   * How its current drain has ended, over all its Nodes and for every notice that now calls for one.
   * Undefined while there is none, while it goes on, and until a notice just posted is part of it.
   */
  drain: DrainOutcome | undefined;
  /** Another owner, as a rule its agent, has a termination notice on its Node. */
  hasOthersTermination: boolean;
  /**
   * The notices that this cloud's sources have on its Node. A node can write them too, so have the
   * cloud confirm one before you write to the cloud for it.
   */
  notices: readonly (Notice & { source: string; since: number })[];
}

/** What an Event on a Node is filed under. The reason is also a label of a metric. */
export interface EventKind {
  reason: string;
  type: 'Normal' | 'Warning';
}

/** The cluster's Nodes, by their machines, for as long as this process leads. */
export interface Cluster {
  machine(id: string): Machine | undefined;
  machines(): Machine[];
  /** Some Node's `providerID` names no cloud, so a machine that seems to have no Node may have that one. */
  hasUnmatchedNodes(): boolean;
  /**
   * Tells of a machine whose Node has come, gone or changed, or whose `drain` has. `hasRegistered`:
   * the Node is new, or has just got this machine's `providerID`.
   */
  onChange(listener: (id: string, hasRegistered: boolean) => void): void;
  /**
   * Says which notices a source has for a machine; none is an all-clear. Until a source has posted,
   * or while it posts undefined, its notices on the Node stand. A Node that is made anew has to be posted for again.
   */
  post(source: Source, id: string, notices: readonly Notice[] | undefined): void;
  /** Polls until the leadership ends, with metrics and a log of failures. */
  poll<Answer>(polled: Polled<Answer>, onAnswer: (answer: Answer) => void): Promise<void>;
  /** Records an Event on the machine's Node, and counts it. */
  report(id: string, kind: EventKind, message: string): void;
  /** Ask right before a write to the cloud. False in a dry run, and once the Lease has run out. */
  mayWrite(): boolean;
}

export interface CoordinatorCloud {
  /** The machine's ID in a Node's `providerID`, or undefined if it is another cloud's or region's. */
  machineOf(providerID: string): string | undefined;
  /** A serverless Node has no machine to lose, so it does not count as unwatched. */
  hasNoMachine?(providerID: string): boolean;
  /** Asked about all machines at its interval. */
  polled?: FleetSource | undefined;
  /** The sources that `run` posts for. */
  sources?: readonly Source[];
  /** Runs until the signal aborts, once for each time that this process leads. It starts before `polled`. */
  run?(cluster: Cluster, context: Context): Promise<void>;
  /** Given under `--out-of-service`. */
  powerStates?: PowerStates | undefined;
  /** For a cloud with no agent on its nodes: `polled` is its agent, and has that one's Lease and marks. */
  isAgent?: boolean;
}

/** The coordinator of a cloud that is only ever asked through its API. */
export const agentCloud = (source: FleetSource): CoordinatorCloud => ({
  machineOf: (providerID) => source.machineOf(providerID),
  polled: source,
  powerStates: source.powerStates,
  isAgent: true,
});
