import type { LeaderContext } from '../../kube/leader-election.ts';
import type { PowerState, PowerStates } from '../../provider/notice.ts';
import { Controller, type Result } from '../../runtime/controller.ts';
import type { Clock } from '../../util/clock.ts';
import { SayOnce } from '../../util/say-once.ts';
import { NodeWriter } from '../model/node-writer.ts';
import { isNodeReady, outOfServiceAnnotation, type Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { requeueAt, waitAfter } from '../model/requeue.ts';
import { hasTaint, outOfServiceTaint, taintPatch } from '../model/taints.ts';
import type { ClusterNodes } from './cluster.ts';

const intervalMs = 10_000;
/** A machine may have been started since an older read. */
const freshForMs = 5000;
const largestBatch = 50;
/**
 * The cloud's controller manager deletes a Node that is not Ready within five seconds of its machine's
 * end, and a taint after that frees no volume. So such a Node is asked about at once, and then at this
 * pace while its machine is going.
 */
const hurried = { key: '*', callEveryMs: 250, forMs: 5 * 60_000 };

/** Whether the taint should be set, removed or left. Used wrongly it corrupts data, so doubt sets none. */
export function outOfServiceChange(
  node: Node,
  power: PowerState | undefined,
  isTerminating: boolean,
): 'set' | 'remove' | undefined {
  // A Node still reads Ready for most of a minute after its machine has ended.
  const isAlive = isNodeReady(node) && !isTerminating;
  if (node.isOutOfService) return isAlive || power === 'on' ? 'remove' : undefined;
  const isDead = power === 'gone' ? !isAlive : power === 'off' && !isNodeReady(node);
  // A taint that a person has set is theirs to remove.
  return isDead && !hasTaint(node, outOfServiceTaint) ? 'set' : undefined;
}

/**
 * A cloud that takes a call for each machine answers a large batch too late to be of use. So the
 * batches begin with one machine, and grow only while their answers come well in time.
 */
export async function inFreshBatches<T>(
  items: readonly T[],
  clock: Pick<Clock, 'elapsed'>,
  ask: (batch: T[], askedAt: number) => Promise<void>,
): Promise<void> {
  for (let at = 0, size = 1; at < items.length;) {
    const askedAt = clock.elapsed();
    await ask(items.slice(at, at + size), askedAt);
    at += size;
    const tookMs = clock.elapsed() - askedAt;
    if (tookMs < freshForMs / 4) size = Math.min(largestBatch, size * 2);
    else if (tookMs > freshForMs / 2) size = Math.ceil(size / 2);
  }
}

const reports = {
  set: ['OutOfService', 'The machine is off, so its pods and volumes may move at once.'],
  remove: ['BackInService', 'The machine has started, so the out-of-service taint is removed.'],
} as const;

/**
 * `--out-of-service`: taints the Nodes whose machines are off, and untaints them when they start.
 * Without the flag it only takes its taint off a Node that is Ready again.
 */
export class OutOfServiceReconciler {
  readonly #writer: NodeWriter;
  readonly #controller: Controller;
  /** By the Node's name. Each read serves until the reconcile that it starts is through. */
  readonly #reads = new Map<string, { uid: string; power: PowerState; askedAt: number }>();
  /** By the Node's name, since when its machine has been going; undefined before the first answer. */
  readonly #hurried = new Map<string, number | undefined>();
  readonly #said = new SayOnce();
  #powerStates: PowerStates | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly cluster: ClusterNodes,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#controller = new Controller(
      {
        name: 'out-of-service',
        reconcile: (key, { signal }) =>
          key === hurried.key ? this.#hurry(signal) : this.#reconcile(key),
        workersPerLane: 4,
        timeoutMs: 30_000,
        backoff: { baseMs: 250, maxMs: 10_000 },
        metrics: parts.metrics,
      },
      leader,
    );
  }

  async run(powerStates: PowerStates | undefined): Promise<void> {
    const { nodes } = this.parts;
    const enqueueIfTainted = (name: string) => {
      if (nodes.get(name)?.isOutOfService) this.#controller.enqueue(name);
    };
    this.#powerStates = powerStates;
    nodes.onChange(this.leader.signal, (name, { before, after }) => {
      if (!after || isNodeReady(after)) this.#hurried.delete(name);
      if (before && after && isNodeReady(before) !== isNodeReady(after)) this.#onTurn(after);
      enqueueIfTainted(name);
    });
    for (const [name] of nodes.entries()) enqueueIfTainted(name);

    const polled = { name: 'power-states', intervalMs, timeoutMs: 120_000, isAuxiliary: true };
    const polling =
      powerStates &&
      this.parts.poller.run(
        { ...polled, poll: (signal) => this.#readPower(this.#doubtful(), signal) },
        () => undefined,
        this.leader,
      );
    await Promise.all([polling, this.#controller.stopped()]);
  }

  #onTurn(node: Node): void {
    const { name, uid } = node.metadata;
    if (!isNodeReady(node)) this.#hurryFor(name, undefined);
    // Only a machine that runs turns Ready, so this needs no word from the cloud.
    else if (node.isOutOfService) this.#reads.set(name, { uid, power: 'on', askedAt: 0 });
  }

  /** So a healthy cluster costs no call. */
  #doubtful(): Node[] {
    const all = [...this.parts.nodes.entries()].map(([, node]) => node);
    return all.filter((node) => !isNodeReady(node) || this.#isTerminating(node));
  }

  #isTerminating(node: Node): boolean {
    const id = node.notices && this.cluster.machineOf(node);
    const { hasOthersTermination, notices = [] } = (id && this.cluster.machine(id)) || {};
    return hasOthersTermination === true || notices.some(({ kind }) => kind === 'termination');
  }

  #hurryFor(name: string, goingSince: number | undefined): void {
    if (!this.#powerStates) return;
    this.#hurried.set(name, goingSince);
    this.#controller.enqueue(hurried.key, { urgent: true });
  }

  async #hurry(signal: AbortSignal): Promise<Result> {
    const now = this.leader.clock.elapsed();
    const due = [...this.#hurried].filter(([, since = now]) => now - since < hurried.forMs);
    for (const [name, since] of due) if (since === undefined) this.#hurried.delete(name);
    const nodes = due.flatMap(([name]) => this.parts.nodes.get(name) ?? []);
    // The regular poll tells of a failure, and finds again those that are still going.
    const calls = await this.#readPower(nodes, signal).catch(() => {
      for (const [name] of due) this.#hurried.delete(name);
      return 0;
    });
    return calls > 0 ? { next: 'after', delayMs: calls * hurried.callEveryMs } : { next: 'done' };
  }

  /** Gives the number of batches that it took. */
  async #readPower(nodes: readonly Node[], signal: AbortSignal): Promise<number> {
    const machines = nodes.flatMap((node) => {
      const id = this.cluster.machineOf(node);
      return id === undefined ? [] : { ...node.metadata, id, isReady: isNodeReady(node) };
    });
    let batches = 0;
    await inFreshBatches(machines, this.leader.clock, async (batch, askedAt) => {
      batches++;
      const states = await this.#powerStates?.([...new Set(batch.map(({ id }) => id))], signal);
      for (const { name, uid, id, isReady } of batch) {
        const power = states?.get(id);
        if (power) this.#reads.set(name, { uid, power, askedAt });
        else this.#reads.delete(name);
        if (power === 'going' && !isReady) {
          if (this.#hurried.get(name) === undefined) this.#hurryFor(name, askedAt);
        } else if (this.#hurried.get(name) !== undefined) this.#hurried.delete(name);
        this.#controller.enqueue(name);
      }
    });
    return batches;
  }

  async #reconcile(name: string): Promise<Result> {
    const { clock, log } = this.leader;
    const node = this.#writer.current(name);
    const read = this.#reads.get(name);
    const isFresh = read && (read.power === 'on' || clock.elapsed() - read.askedAt <= freshForMs);
    const power = isFresh && read.uid === node?.metadata.uid ? read.power : undefined;
    const change = node && outOfServiceChange(node, power, this.#isTerminating(node));
    if (!change || this.parts.flags.dryRun) {
      const line = change && `Would ${change} the taint ${outOfServiceTaint.key} of Node ${name}.`;
      if (line && this.#said.isNew(name, line)) log.info({ name, dryRun: true }, line);
      this.#reads.delete(name);
      return { next: 'done' };
    }

    const sets = change === 'set';
    const [step, message] = reports[change];
    const annotations = { [outOfServiceAnnotation]: sets ? 'true' : null };
    const outcome = await this.#writer.patch(node, {
      what: 'out-of-service taint',
      cause: change,
      patch: taintPatch(node, outOfServiceTaint, sets, annotations),
      report: (changed) => {
        const hasHeld = hasTaint(changed, outOfServiceTaint) === sets;
        if (hasHeld) this.parts.reporter.step(changed, step, message);
      },
    });
    return requeueAt(waitAfter(outcome), 0);
  }
}
