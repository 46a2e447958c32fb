import type { LeaderContext } from '../../kube/leader-election.ts';
import { Controller, type Result } from '../../runtime/controller.ts';
import { NodeWriter, type WriteOutcome } from '../model/node-writer.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { requeueAt, waitAfter } from '../model/requeue.ts';
import type { NodeWrite } from '../plan/node-writes.ts';

/** Between two writes that only bring a message up to date. The first refusals are told sooner. */
const minorWriteMs = { first: 1000, later: 5000 };

/** If that is refused too, the annotations are not the trouble. */
const bareBackoff = { baseMs: 10_000, maxMs: 60_000 };

interface Wanted {
  /** The version of the Node that the writes were decided for. */
  node: Node;
  writes: readonly NodeWrite[];
  /** What the queue was last asked for, until it is through with it. */
  queued?: string | undefined;
  hasTriedCordon?: boolean;
  minorAt: number;
}

const isCordon = ({ what, cause }: NodeWrite) => what === 'cordon' && cause !== 'undo';

/** Makes the writes that have been decided, on sockets that no eviction uses. Cordons go first. */
export class NodeActions {
  readonly #writer: NodeWriter;
  readonly #controller: Controller;
  readonly #wanted = new Map<string, Wanted>();

  constructor(
    private readonly parts: AgentParts,
    private readonly leader: LeaderContext,
    private readonly onChange: () => void,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#controller = new Controller(
      {
        name: 'actions',
        reconcile: (name) => this.#reconcile(name),
        // Each worker needs a TLS handshake, and more of those make a burst slower.
        workersPerLane: 8,
        timeoutMs: 60_000,
        backoff: { baseMs: 100, maxMs: 2000 },
        metrics: parts.metrics,
      },
      leader,
    );
  }

  /** Evictions wait for that. A cordon that can't be written holds up none. */
  get hasCordonsToTry(): boolean {
    return [...this.#wanted.values()].some(
      ({ node, writes, hasTriedCordon }) =>
        node.cordon === 'nobody' && !hasTriedCordon && writes.some(isCordon),
    );
  }

  /** `isBusy` puts off the minor writes, which would compete with evictions. */
  want(node: Node, all: readonly NodeWrite[], isBusy: boolean): void {
    const { name } = node.metadata;
    const wanted = this.#wanted.get(name) ?? { node, writes: [], minorAt: -Infinity };
    const isMinorDue = !isBusy && this.leader.clock.now() >= wanted.minorAt;
    const writes = all.filter(({ isMinor }) => !isMinor || isMinorDue);
    this.#wanted.set(name, Object.assign(wanted, { node, writes }));
    // A cordon that someone lifts is tried anew.
    if (!writes.some(isCordon)) wanted.hasTriedCordon = false;
    this.#writer.current(name);

    // The same writes are not asked for again, or they would cut their own back-off short.
    const queued = writes
      .map(({ what, cause, notBefore }) => `${what} ${cause} ${notBefore ?? ''}`)
      .join();
    if (writes.length === 0 || queued === wanted.queued) return;
    wanted.queued = queued;
    this.#controller.enqueue(name, { urgent: writes.some(isCordon) });
  }

  forget(name: string): void {
    this.#wanted.delete(name);
    this.#writer.current(name);
  }

  /** A fresh read, which also brings the cache up to date. */
  read(name: string): Promise<Node | undefined> {
    return this.#writer.read(name);
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  /** Makes the first write that can be made. The Node that comes back brings a new decision. */
  async #reconcile(name: string): Promise<Result> {
    const { clock } = this.leader;
    const wanted = this.#wanted.get(name);
    if (!wanted) return { next: 'done' };
    const { node, writes } = wanted;
    const errors: unknown[] = [];
    let againAt = Infinity;
    for (const write of this.parts.nodes.get(name) === node ? writes : []) {
      if (write.notBefore !== undefined && clock.now() < write.notBefore) {
        againAt = Math.min(againAt, write.notBefore);
        break;
      }
      const outcome = await this.#send(node, write).catch(
        (error: unknown) => void errors.push(error),
      );
      if (isCordon(write) && outcome?.is !== 'outdated') {
        wanted.hasTriedCordon = true;
        this.onChange();
      }
      if (outcome?.is === 'written' && write.subresource) {
        wanted.minorAt = clock.now() + minorWriteMs[write.isMinor ? 'later' : 'first'];
      }
      if (outcome?.is === 'refused' || outcome?.is === 'deferred') {
        againAt = Math.min(againAt, clock.now() + waitAfter(outcome));
      } else if (outcome) {
        wanted.queued = undefined;
        return { next: 'done' };
      }
    }
    if (errors.length > 0) throw errors[0];
    if (againAt === Infinity) wanted.queued = undefined;
    return requeueAt(againAt, clock.now());
  }

  async #send(node: Node, { bare, step, ...write }: NodeWrite): Promise<WriteOutcome> {
    const report = (changed: Node) => {
      if (step?.shows(changed)) this.parts.reporter.step(changed, step.step, step.message);
    };
    const outcome = await this.#writer.patch(node, { ...write, report });
    if (outcome.is !== 'refused' || !bare) return outcome;
    const what = `bare ${write.what}`;
    return this.#writer.patch(node, { ...write, what, patch: bare, backoff: bareBackoff, report });
  }
}
