import type { LeaderContext } from '../../kube/leader-election.ts';
import type { PowerState, PowerStates } from '../../provider/notice.ts';
import { Controller, type Result } from '../../runtime/controller.ts';
import type { Clock } from '../../util/clock.ts';
import { NodeWriter } from '../node-writer.ts';
import { isNodeReady, outOfServiceAnnotation, type Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import { requeueAt, waitAfter } from '../requeue.ts';
import { hasTaint, outOfServiceTaint, taintPatch } from '../taints.ts';
import type { ClusterNodes } from './cluster.ts';

const intervalMs = 10_000;
/** A machine may have been started since an older read. */
const freshForMs = 5000;
const largestBatch = 50;

/** Whether the taint should be set, removed or left. Used wrongly it corrupts data, so doubt sets none. */
export function outOfServiceChange(
  node: Node,
  power: PowerState | undefined,
): 'set' | 'remove' | undefined {
  if (node.isOutOfService) return isNodeReady(node) || power === 'on' ? 'remove' : undefined;
  // A taint that a person has set is theirs to remove.
  const isFree = !hasTaint(node, outOfServiceTaint);
  return isFree && power === 'off' && !isNodeReady(node) ? 'set' : undefined;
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
  readonly #logged = new Set<string>();

  constructor(
    private readonly parts: AgentParts,
    private readonly cluster: ClusterNodes,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#controller = new Controller(
      {
        name: 'out-of-service',
        reconcile: (name) => this.#reconcile(name),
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
    nodes.onChange(this.leader.signal, enqueueIfTainted);
    for (const [name] of nodes.entries()) enqueueIfTainted(name);

    const polled = { name: 'power-states', intervalMs, timeoutMs: 120_000, isAuxiliary: true };
    const polling =
      powerStates &&
      this.parts.poller.run(
        { ...polled, poll: (signal) => this.#readPower(powerStates, signal) },
        () => undefined,
        this.leader,
      );
    await Promise.all([polling, this.#controller.stopped()]);
  }

  /** Only of the Nodes that are not Ready, so a healthy cluster costs no call. */
  async #readPower(powerStates: PowerStates, signal: AbortSignal): Promise<void> {
    const unready = [...this.parts.nodes.entries()].flatMap(([name, node]) => {
      const id = isNodeReady(node) ? undefined : this.cluster.machineOf(node);
      return id === undefined ? [] : { name, uid: node.metadata.uid, id };
    });
    await inFreshBatches(unready, this.leader.clock, async (batch, askedAt) => {
      const states = await powerStates([...new Set(batch.map(({ id }) => id))], signal);
      for (const { name, uid, id } of batch) {
        const power = states.get(id);
        if (power) this.#reads.set(name, { uid, power, askedAt });
        else this.#reads.delete(name);
        this.#controller.enqueue(name);
      }
    });
  }

  async #reconcile(name: string): Promise<Result> {
    const { clock, log } = this.leader;
    const node = this.#writer.current(name);
    const read = this.#reads.get(name);
    const isFresh = read && (read.power === 'on' || clock.elapsed() - read.askedAt <= freshForMs);
    const power = isFresh && read.uid === node?.metadata.uid ? read.power : undefined;
    const change = node && outOfServiceChange(node, power);
    if (!change || this.parts.flags.dryRun) {
      const line = change && `Would ${change} the taint ${outOfServiceTaint.key} of Node ${name}.`;
      if (line && !this.#logged.has(line)) log.info({ name, dryRun: true }, line);
      if (line) this.#logged.add(line);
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
