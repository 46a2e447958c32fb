import type { KubeClient, RequestOptions } from '../../kube/client.ts';
import { GuardedWriter, readLatest, type Outcome, type Store } from '../../kube/guarded-writer.ts';
import type { LeaderContext } from '../../kube/leader-election.ts';
import { pathOf } from '../../kube/resource.ts';
import type { WatchCache } from '../../kube/watch-cache.ts';
import type { Backoff } from '../../util/backoff.ts';
import { nodes as nodeResource, nodeSchema, type Node } from './node.ts';

/** Short, so that a dead socket costs a notice little time. Longer while the API server is slow. */
const timeoutRange = { leastMs: 3000, mostMs: 12_000 };
const repeatBackoff = { baseMs: 250, maxMs: 60_000 };

export interface NodePatch {
  /** Names what is written, for the log: `cordon`. */
  what: string;
  /** Why. A write with the same `what` and `cause` as the last is a repeat, and backs off. */
  cause: string;
  backoff?: Backoff | undefined;
  patch: object;
  subresource?: 'status';
  /** Reports as much of the patch as this Node shows. */
  report?: (node: Node) => void;
}

export type WriteOutcome = Outcome<Node>;

/** The guarded writer for Nodes: short timeouts, warnings, and a report for each patch that held. */
export class NodeWriter {
  #timeoutMs = timeoutRange.leastMs;
  readonly #unanswered = new Map<string, NodePatch['report']>();
  readonly #writer: GuardedWriter;
  readonly #store: Store<Node>;

  constructor(
    private readonly client: KubeClient,
    private readonly nodes: WatchCache<Node>,
    private readonly leader: Pick<LeaderContext, 'mayWrite' | 'clock' | 'log'>,
  ) {
    const get = (path: string) => this.#timed((options) => client.get(path, options));
    this.#store = { client: { get }, resource: nodeResource, schema: nodeSchema, cache: nodes };
    this.#writer = new GuardedWriter(leader);
  }

  read(name: string): Promise<Node | undefined> {
    return readLatest(this.#store, { name });
  }

  /** The Node as last seen. A patch that got no answer may have held all the same, and is reported now. */
  current(name: string): Node | undefined {
    const node = this.nodes.get(name);
    if (node) this.#unanswered.get(name)?.(node);
    this.#unanswered.delete(name);
    return node;
  }

  /** Lists merge by key, so the kubelet's conditions stay. Rejects if the API server gave no verdict. */
  async patch({ metadata }: Node, write: NodePatch): Promise<WriteOutcome> {
    const { name } = metadata;
    const { what, cause, patch, subresource, report, backoff: pace = repeatBackoff } = write;
    const warn = (problem: string) => this.leader.log.warn({ name }, problem);
    const path = pathOf(nodeResource, { name }, subresource);
    const outcome = await this.#writer
      .write(this.#store, metadata, {
        what,
        cause,
        pace,
        send: () => this.#timed((options) => this.client.patch(path, 'strategic', patch, options)),
        onContested: () =>
          warn(
            `A webhook or another writer keeps undoing the ${what} of Node ${name}. Backing off`,
          ),
      })
      .catch((error: unknown) => {
        this.#unanswered.set(name, report);
        throw error;
      });

    if (outcome.is === 'written') report?.(outcome.object);
    if (outcome.is === 'refused' && outcome.isFirst) {
      warn(`Cannot write the ${what} of Node ${name}: ${outcome.error.message}`);
    }
    return outcome;
  }

  #timed(send: (options: RequestOptions) => Promise<unknown>): Promise<unknown> {
    const { clock } = this.leader;
    const sentAt = clock.elapsed();
    // Giving up costs a new TLS handshake, which would slow a busy server further.
    return send({ timeoutMs: this.#timeoutMs }).finally(() => {
      const wantedMs = 3 * (clock.elapsed() - sentAt);
      this.#timeoutMs = Math.min(timeoutRange.mostMs, Math.max(timeoutRange.leastMs, wantedMs));
    });
  }
}
