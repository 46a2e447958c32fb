// Puts a person's notices on Nodes, and follows what becomes of them.
import {
  hasStatus,
  isServing,
  listAll,
  nodes,
  nodeSchema,
  pathOf,
  pods,
  podSchema,
  requestPatch,
  sleep,
  untilAborted,
  WatchCache,
  withdrawalPatch,
  workloadKinds,
  Workloads,
  type Context,
  type KubeClient,
  type Node,
  type NoticeRecord,
} from '@bellwether/core/internal';
import { readNode } from '../nodes.ts';
import { printWarning, say } from '../print.ts';
import { advance, isOpen, type Progress } from './progress.ts';

const takenUpWithinMs = 10_000;
const lookEveryMs = 50;

/** Ends the notices that `isMeant` picks, and gives them. */
export async function withdraw(
  client: KubeClient,
  name: string,
  isMeant: (notice: NoticeRecord) => boolean,
): Promise<NoticeRecord[]> {
  for (let attempts = 1; ; attempts++) {
    const node = await readNode(client, name);
    const notices = node.notices?.filter(isMeant) ?? [];
    if (notices.length === 0) return [];
    try {
      await client.patch(pathOf(nodes, { name }), 'merge', withdrawalPatch(node, notices));
      return notices;
    } catch (error) {
      if (!hasStatus(error, 409) || attempts === 5) throw error;
    }
  }
}

export class Follower {
  /** By the Node's name. */
  readonly progress = new Map<string, Progress>();
  readonly pods;
  readonly #nodes;
  readonly #workloads = new Workloads();
  #serving = new Set<string>();

  constructor(
    private readonly client: KubeClient,
    private readonly context: Context,
  ) {
    this.#nodes = new WatchCache(client, { resource: nodes, schema: nodeSchema });
    this.pods = new WatchCache(client, { resource: pods, schema: podSchema });
    this.pods.onChange(context.signal, (_, change) => this.#workloads.pods.apply(change));
  }

  /** Rejects if something can't be listed. Only a drain that is followed to its end needs the pods. */
  async start({ wait }: { wait: boolean }): Promise<void> {
    const { client, context } = this;
    const caches = wait ? [this.#nodes, this.pods] : [this.#nodes];
    for (const cache of caches) void cache.run(context);
    const interrupted = untilAborted(context.signal);
    await Promise.race([Promise.all(caches.map((cache) => cache.readable())), interrupted]);
    context.signal.throwIfAborted();
    if (!wait) return;
    const { deployments } = workloadKinds;
    const all = await listAll(
      client,
      deployments,
      deployments.schema,
      context.signal,
      printWarning,
    );
    for (const after of all) this.#workloads.deployments.apply({ after });
    const ready = [...this.pods.entries()].filter(([, pod]) => isServing(pod));
    this.#serving = new Set(ready.map(([, { workload }]) => workload));
  }

  async request(node: Node, notice: NoticeRecord): Promise<void> {
    const { metadata } = node;
    const patch = requestPatch(node, notice);
    const reply = await this.client.patch(pathOf(nodes, metadata), 'merge', patch);
    this.#nodes.refresh(nodeSchema.parse(reply));
    this.progress.set(metadata.name, { stage: 'untaken', notice, serving: this.#serving });
  }

  /** Waits for programs to take the notices up. Withdraws those that none does, and names their Nodes. */
  async awaitTakers(): Promise<string[]> {
    const { clock } = this.context;
    const until = clock.elapsed() + takenUpWithinMs;
    const untaken = () => [...this.progress].filter(([, { stage }]) => stage === 'untaken');
    await this.#lookWhile(() => untaken().length > 0 && clock.elapsed() < until);
    const names = untaken().map(([name]) => name);
    for (const name of names) await this.withdraw(name);
    return names;
  }

  /** Prints the news until every drain has its outcome, and hands over each as it comes. */
  async follow(onOutcome?: (name: string, progress: Progress) => void): Promise<void> {
    const told = new Map<string, string>();
    const open = new Set(this.progress.keys());
    await this.#lookWhile(() => {
      for (const [name, progress] of this.progress) {
        const { news } = progress;
        if (!isOpen(progress)) {
          if (open.delete(name)) onOutcome?.(name, progress);
        } else if (news && news !== told.get(name)) {
          told.set(name, news);
          say(`${name}: ${news}`);
        }
      }
      return open.size > 0;
    });
  }

  async withdraw(name: string): Promise<void> {
    const { id } = this.progress.get(name)?.notice ?? {};
    await withdraw(this.client, name, (notice) => notice.id === id);
    this.progress.delete(name);
  }

  async #lookWhile(goesOn: () => boolean): Promise<void> {
    const { clock, signal } = this.context;
    for (;;) {
      const now = this.client.serverClock.now();
      for (const [name, before] of this.progress) {
        if (!isOpen(before)) continue;
        this.progress.set(name, advance(before, this.#nodes.get(name), this.#workloads, now));
      }
      if (!goesOn() || signal.aborted) return;
      await sleep(clock, lookEveryMs, signal);
    }
  }
}
