// What a cloud gives the coordinator, and what it gets from it.
import type { Backoff } from '../util/backoff.ts';
import type { Context } from '../util/context.ts';
import type { FleetSource, Notice, PowerStates, Source } from './notice.ts';

/** How a drain ended: the pods are gone and their volumes detached, or the deadline came first. */
export type DrainOutcome = 'drained' | 'outOfTime';

/** A machine that has a Node. */
export interface Machine {
  /** As `machineOf` gives it. */
  id: string;
  isReady: boolean;
  /** Its Node shows a drain that goes on, or that a person has stopped. */
  isUndrained: boolean;
  /**
   * The notices that this cloud's sources have on its Node. A node can write them too, so have the
   * cloud confirm one before you write to the cloud for it.
   */
  notices: readonly (Notice & { source: string; since: number })[];
}

/** One question that is asked again and again. */
export interface Polled<Answer> {
  /** A metric label. */
  name: string;
  intervalMs: number;
  timeoutMs: number;
  poll(signal: AbortSignal): Promise<Answer>;
  /** Its answers do not show that notices would be seen. */
  isAuxiliary?: boolean;
  /** Asked after each poll. The signal aborts on shutdown, or when the next poll is wanted early. */
  pollEarly?(): AbortSignal;
  /** Spaces out the polls while they fail, for an API that throttles. */
  backoff?: Backoff;
}

/** A lifecycle hook that should have been completed, or that waits for a new Node to be Ready. */
export interface HookWait {
  state: 'completing' | 'launching';
  waitedMs: number;
}

/** The cluster's Nodes, by their machines, for as long as this process leads. */
export interface Cluster {
  machine(id: string): Machine | undefined;
  machines(): Machine[];
  /** Tells of a machine whose Node has come, gone or changed. */
  onChange(listener: (id: string) => void): void;
  /**
   * Says which notices a source has for a machine; none is an all-clear. Until a source has posted,
   * its notices on the Node stand. A Node that is made anew has to be posted for again.
   */
  post(source: Source, id: string, notices: readonly Notice[]): void;
  /**
   * Tells how this process's drain for a notice ended, and again if a later deadline changes that.
   * It is not told if a person stops the drain.
   */
  onDrainEnded(listener: (id: string, noticeId: string, outcome: DrainOutcome) => void): void;
  /** Polls until the leadership ends, with metrics and a log of failures. */
  poll<Answer>(polled: Polled<Answer>, onAnswer: (answer: Answer) => void): Promise<void>;
  /** Records an Event on the machine's Node, and counts it. */
  report(id: string, step: 'HookCompleted', message: string): void;
  /** `read` is called at each scrape of the metrics. */
  reportHookWaits(read: () => HookWait[]): void;
  /** Ask right before a write to the cloud. False in a dry run, and once the Lease has run out. */
  mayWrite(): boolean;
}

export interface CoordinatorCloud {
  /** The machine's ID in a Node's `providerID`, or undefined if it is another cloud's or region's. */
  machineOf(providerID: string): string | undefined;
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
