import { connectTo, type ClusterOptions, type KubeClient } from '../kube/client.ts';
import { EventRecorder } from '../kube/events.ts';
import { whileLeading, type ElectionFlags, type Work } from '../kube/leader-election.ts';
import { serveHealth, type ListenAddress } from '../runtime/health-server.ts';
import { Metrics } from '../runtime/metrics.ts';
import { untilAborted } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { runAll } from '../util/run-all.ts';

type Task = (context: Context) => Promise<void>;

export interface Runnables {
  /**
   * The work waits for their first lists. They start one after another, so that a start that lacks
   * the rights for several names the same one each time.
   */
  caches?: readonly { run: Task; synced: Promise<void>; isSynced: boolean }[];
  /** These run from the start, on a standby too. */
  tasks?: readonly Task[];
  /** Without one, every replica works. */
  election?: { lease: string; flags: ElectionFlags };
  work: Work;
  /** What the program waits for, beside its caches, before it is ready. */
  waitsFor?(): string | undefined;
  /** Logged once the caches are in. */
  started: string;
  /** Gets its last chance to send at a shutdown. */
  notifier?: { flush(): Promise<void> } | undefined;
}

/** What every long-running program has: a client, Events, metrics, health, election and shutdown. */
export class Manager {
  private constructor(
    readonly client: KubeClient,
    readonly events: EventRecorder,
    readonly metrics: Metrics,
    private readonly listen: ListenAddress | undefined,
    private readonly context: Context,
  ) {}

  /** Opens no socket. */
  static async create(
    { component, metrics = new Metrics() }: { component: string; metrics?: Metrics },
    flags: ClusterOptions & { listen: ListenAddress | undefined },
    context: Context,
  ): Promise<Manager> {
    const client = await connectTo(flags, context.clock);
    const events = new EventRecorder(client, component, context);
    return new Manager(client, events, metrics, flags.listen, context);
  }

  /** Runs until the signal aborts, or a part fails. */
  async run(runnables: Runnables): Promise<void> {
    const { client, metrics, context } = this;
    const { caches = [], tasks = [], election, work } = runnables;
    const waitsFor = () =>
      caches.every(({ isSynced }) => isSynced) ? runnables.waitsFor?.() : 'the API server';
    if (this.listen) await serveHealth(this.listen, { metrics, waitsFor }, context);

    const after =
      (earlier: typeof caches, task: Task): Task =>
      async (running) => {
        const synced = Promise.all(earlier.map((cache) => cache.synced));
        await Promise.race([synced, untilAborted(running.signal)]);
        if (!running.signal.aborted) await task(running);
      };
    const lead: Task = (running) => {
      running.log.info({ server: client.server }, runnables.started);
      if (!election) return work({ ...running, mayWrite: () => true });
      const { lease: name, flags } = election;
      return whileLeading({ client, name, flags, metrics }, running, work);
    };
    await runAll(context, [
      ...caches.map((cache, at) => after(caches.slice(0, at), (running) => cache.run(running))),
      ...tasks,
      after(caches, lead),
    ]);
    await Promise.all([this.events.flush(), runnables.notifier?.flush()]);
  }
}
