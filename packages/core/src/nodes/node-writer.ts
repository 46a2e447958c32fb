import { hasStatus, type ApiError } from '../kube/api-error.ts';
import type { KubeClient, RequestOptions } from '../kube/client.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import { pathOf } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { backoffDelay, type Backoff } from '../util/backoff.ts';
import { nodes as nodeResource, nodeSchema, type Node } from './node.ts';

/** Short, so that a dead socket costs a notice little time. Longer while the API server is slow. */
const timeoutRange = { leastMs: 3000, mostMs: 12_000 };
const repeatBackoff = { baseMs: 250, maxMs: 60_000 };
/** A write that has held for this long is not being undone. */
const forgetAfterMs = 600_000;
const warnAtRepeat = 3;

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

export type WriteOutcome =
  | { is: 'written'; node: Node }
  /** The patch's `uid` or `resourceVersion` is out of date. The cache now holds the newer Node. */
  | { is: 'outdated' }
  /** By RBAC, a policy or a webhook. */
  | { is: 'refused' }
  | { is: 'gone' }
  /** Not sent: it is a repeat, and too soon. */
  | { is: 'deferred'; waitMs: number };

interface LastWrite {
  cause: string;
  repeats: number;
  at: number;
}

/** A webhook that is down refuses with a 500, for as long as it stays down. */
const isRefusal = (error: unknown): error is ApiError =>
  hasStatus(error, 400, 403, 409, 422) ||
  (hasStatus(error, 500) && error.message.includes('failed calling webhook'));

/** Reads and patches Nodes, limits repeated writes, and keeps the cache up with what it learns. */
export class NodeWriter {
  #timeoutMs = timeoutRange.leastMs;
  readonly #unanswered = new Map<string, NodePatch['report']>();
  readonly #lastWrites = new Map<string, Map<string, LastWrite>>();

  constructor(
    private readonly client: KubeClient,
    private readonly nodes: WatchCache<Node>,
    private readonly leader: Pick<LeaderContext, 'mayWrite' | 'clock' | 'log'>,
  ) {}

  async read(name: string): Promise<Node | undefined> {
    const path = pathOf(nodeResource, { name });
    try {
      return await this.#exchange((options) => this.client.get(path, options));
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return undefined;
    }
  }

  /** The Node as last seen. A patch that got no answer may have held all the same, and is reported now. */
  current(name: string): Node | undefined {
    const node = this.nodes.get(name);
    if (node) this.#unanswered.get(name)?.(node);
    else this.#lastWrites.delete(name);
    this.#unanswered.delete(name);
    return node;
  }

  /** Lists merge by key, so the kubelet's conditions stay. Rejects if the API server gave no verdict. */
  async patch({ metadata }: Node, write: NodePatch): Promise<WriteOutcome> {
    const { name, uid, resourceVersion } = metadata;
    const { what, patch, subresource, report, backoff = repeatBackoff } = write;
    const { clock, log } = this.leader;
    const cause = `${uid} ${write.cause}`;
    const writes = this.#lastWrites.get(name) ?? new Map<string, LastWrite>();
    const last = writes.get(what);
    const isRepeat = last?.cause === cause && clock.elapsed() - last.at < forgetAfterMs;
    const repeats = isRepeat ? last.repeats + 1 : 0;
    const dueAt = isRepeat ? last.at + backoffDelay(last.repeats, backoff, () => 0) : -Infinity;
    if (clock.elapsed() < dueAt) return { is: 'deferred', waitMs: dueAt - clock.elapsed() };
    if (!this.leader.mayWrite()) throw new Error('the Lease has run out');

    const count = () =>
      this.#lastWrites.set(name, writes.set(what, { cause, repeats, at: clock.elapsed() }));
    const path = pathOf(nodeResource, { name }, subresource);
    try {
      const node = await this.#exchange((options) =>
        this.client.patch(path, 'strategic', patch, options),
      );
      count();
      if (repeats === warnAtRepeat) {
        const problem = `A webhook or another writer keeps undoing the ${what} of Node ${name}`;
        log.warn({ name }, `${problem}. Backing off`);
      }
      report?.(node);
      return { is: 'written', node };
    } catch (error) {
      const isOtherUid = hasStatus(error, 422) && error.message.includes('metadata.uid');
      if (isOtherUid || hasStatus(error, 409)) {
        const latest = await this.read(name);
        if (!latest) return { is: 'gone' };
        // If nothing has changed, the conflict was a webhook's way to refuse.
        if (latest.metadata.resourceVersion !== resourceVersion) return { is: 'outdated' };
      }
      if (hasStatus(error, 404)) return { is: 'gone' };
      if (!isRefusal(error)) {
        this.#unanswered.set(name, report);
        throw error;
      }
      count();
      if (repeats === 0) {
        log.warn({ name }, `Cannot write the ${what} of Node ${name}: ${error.message}`);
      }
      return { is: 'refused' };
    }
  }

  async #exchange(send: (options: RequestOptions) => Promise<unknown>): Promise<Node> {
    const { clock } = this.leader;
    const sentAt = clock.elapsed();
    // Giving up costs a new TLS handshake, which would slow a busy server further.
    const reply = await send({ timeoutMs: this.#timeoutMs }).finally(() => {
      const wantedMs = 3 * (clock.elapsed() - sentAt);
      this.#timeoutMs = Math.min(timeoutRange.mostMs, Math.max(timeoutRange.leastMs, wantedMs));
    });
    const node = nodeSchema.parse(reply);
    this.nodes.refresh(node);
    return node;
  }
}
