import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient, RequestOptions } from '../kube/client.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import { pathOf } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { nodes as nodeResource, nodeSchema, type Node } from './node.ts';

/** Short, so that a dead socket costs a notice little time. Longer while the API server is slow. */
const timeoutRange = { leastMs: 3000, mostMs: 12_000 };

export interface NodePatch {
  patch: object;
  subresource?: 'status';
  /** Reports as much of the patch as this Node shows. */
  report: (node: Node) => void;
}

/** Reads and patches Nodes, and keeps the cache up with what it learns. */
export class NodeWriter {
  #timeoutMs = timeoutRange.leastMs;
  readonly #unanswered = new Map<string, NodePatch['report']>();

  constructor(
    private readonly client: KubeClient,
    private readonly nodes: WatchCache<Node>,
    private readonly leader: Pick<LeaderContext, 'mayWrite' | 'clock'>,
  ) {}

  read(name: string): Promise<Node> {
    return this.#exchange((options) => this.client.get(pathOf(nodeResource, { name }), options));
  }

  /** The Node as last seen. A patch that got no answer may have held all the same, and is reported now. */
  current(name: string): Node | undefined {
    const node = this.nodes.get(name);
    if (node) this.#unanswered.get(name)?.(node);
    this.#unanswered.delete(name);
    return node;
  }

  /**
   * Lists merge by key, so the kubelet's conditions stay as they are. Gives false if the patch's
   * `uid` or `resourceVersion` is out of date; the cache then holds the newer Node.
   */
  async patch(name: string, { patch, subresource, report }: NodePatch): Promise<boolean> {
    if (!this.leader.mayWrite()) throw new Error('the Lease has run out');
    const path = pathOf(nodeResource, { name }, subresource);
    try {
      report(
        await this.#exchange((options) => this.client.patch(path, 'strategic', patch, options)),
      );
      return true;
    } catch (error) {
      const isOtherUid = hasStatus(error, 422) && error.message.includes('metadata.uid');
      if (isOtherUid || hasStatus(error, 409)) return this.read(name).then(() => false);
      this.#unanswered.set(name, report);
      throw error;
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
