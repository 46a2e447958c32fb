import type { Clock } from '../../util/clock.ts';
import type { Node } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';

/** A notice that has been withdrawn may cost pods for this long at most. */
const goodForMs = 10_000;

interface Confirmation {
  askedAt: number;
  /** The UIDs of the pods that were known before the read. */
  pods: ReadonlySet<string>;
  read: Promise<void>;
}

/**
 * Nothing is evicted on a stale view. A watch can be silent for a minute, while a new machine takes
 * the Node's name. So a pod is touched only after its Node has been read since the pod was seen.
 */
export class Confirmations {
  readonly #byNode = new Map<string, Confirmation>();

  constructor(
    private readonly source: {
      podsOn(name: string): readonly Pod[] | undefined;
      /** Rejects unless the decision for the Node is now based on what it has read. */
      read(node: Node): Promise<void>;
    },
    private readonly clock: Clock,
  ) {}

  async confirm(node: Node, pod: Pod): Promise<void> {
    const { askedAt, read } = this.#confirmationFor(node, pod);
    await read;
    // A process that was frozen gets its answer long after it was given.
    if (this.clock.elapsed() - askedAt >= goodForMs) await this.#confirmationFor(node, pod).read;
  }

  forget(name: string): void {
    this.#byNode.delete(name);
  }

  #confirmationFor(node: Node, { metadata }: Pod): Confirmation {
    const { name } = node.metadata;
    const askedAt = this.clock.elapsed();
    const last = this.#byNode.get(name);
    if (last?.pods.has(metadata.uid) && askedAt - last.askedAt < goodForMs) return last;
    const pods = new Set(this.source.podsOn(name)?.map((pod) => pod.metadata.uid));
    const read = this.source.read(node);
    const confirmation = { askedAt, pods, read };
    this.#byNode.set(name, confirmation);
    read.catch(() => this.#byNode.delete(name));
    return confirmation;
  }
}
