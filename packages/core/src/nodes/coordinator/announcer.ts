import { isDeepStrictEqual } from 'node:util';
import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Notifier } from '../../notify/notifier.ts';
import { Controller, type Result } from '../../runtime/controller.ts';
import { listSome } from '../../status/summary.ts';
import type { DrainView } from '../drain/view.ts';
import type { Verdict } from '../model/drain-record.ts';
import { NodeWriter } from '../model/node-writer.ts';
import { announcedAnnotation, type Announced, type Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { requeueAt, waitAfter } from '../model/requeue.ts';
import { announcementsOf, verdictChange, type Change } from './notifications.ts';

const zoneLabel = 'topology.kubernetes.io/zone';

interface Progress {
  uid: string;
  /** What has been handed to the notifier, and what it has got through. */
  queued: Announced;
  delivered: Announced;
}

const withToken = (announced: Announced, topic: string, token: string | undefined): Announced => {
  const others = Object.entries(announced).filter(([other]) => other !== topic);
  return Object.fromEntries(token === undefined ? others : [...others, [topic, token]]);
};

/**
 * Tells of what any program has written on a Node. What has been delivered is noted on the Node,
 * so a new leader sends what its predecessor did not. One that stops in between costs a duplicate.
 */
export class Announcer {
  readonly #progress = new Map<string, Progress>();
  readonly #writer: NodeWriter;
  readonly #controller: Controller;

  constructor(
    private readonly parts: Pick<AgentParts, 'nodes' | 'actionClient' | 'metrics'>,
    private readonly terms: {
      notifier: Pick<Notifier, 'send'>;
      view: Pick<DrainView, 'podsOn'>;
      covers(node: Node): boolean;
    },
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#controller = new Controller(
      {
        name: 'announcements',
        reconcile: (name) => this.#store(name),
        workersPerLane: 2,
        timeoutMs: 30_000,
        backoff: { baseMs: 500, maxMs: 30_000 },
        metrics: parts.metrics,
      },
      leader,
    );
    parts.nodes.onChange(leader.signal, (name) => this.#announce(name));
    for (const [name] of parts.nodes.entries()) this.#announce(name);
  }

  /** For a verdict that no Node holds. A drain is then incomplete only if its Node was deleted. */
  tellOf(node: Node, verdict: Verdict): void {
    const change = verdictChange(verdict);
    this.#send(
      node,
      verdict.reason === 'DrainIncomplete' ? { ...change, reason: 'NodeDeleted' } : change,
    );
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  #announce(name: string): void {
    const node = this.parts.nodes.get(name);
    if (this.#progress.get(name)?.uid !== node?.metadata.uid) this.#progress.delete(name);
    if (!node || !this.terms.covers(node) || !this.leader.mayWrite()) return;
    const stored = node.announced ?? {};
    const progress = this.#progress.get(name) ?? {
      uid: node.metadata.uid,
      queued: stored,
      delivered: stored,
    };
    for (const { topic, token, change } of announcementsOf(node, progress.queued)) {
      this.#progress.set(name, progress);
      progress.queued = withToken(progress.queued, topic, token);
      const onDone = (isSettled: boolean) => {
        if (isSettled) progress.delivered = withToken(progress.delivered, topic, token);
        else if (progress.queued[topic] === token) {
          progress.queued = withToken(progress.queued, topic, progress.delivered[topic]);
        }
        this.#controller.enqueue(name);
      };
      if (change) this.#send(node, change, onDone);
      else onDone(true);
    }
  }

  #send(
    { metadata: { name }, labels }: Node,
    change: Change,
    onDone?: (isSettled: boolean) => void,
  ): void {
    const isNotice = change.type.startsWith('node.') && change.type !== 'node.withdrawn';
    const pods = (isNotice && this.terms.view.podsOn(name)) || [];
    const workloads = new Set(
      pods.flatMap((pod) => (pod.isPinned || pod.isFinished ? [] : pod.workload)),
    );
    const message =
      workloads.size > 0
        ? `${change.message} Workloads: ${listSome([...workloads])}.`
        : change.message;
    this.terms.notifier.send(
      { kind: 'Node', name, zone: labels[zoneLabel], ...change, message },
      onDone,
    );
  }

  async #store(name: string): Promise<Result> {
    // What the notifier has given up is queued again.
    this.#announce(name);
    const [node, progress] = [this.#writer.current(name), this.#progress.get(name)];
    if (!node || !progress) return { next: 'done' };
    const { queued, delivered } = progress;
    if (isDeepStrictEqual(node.announced ?? {}, delivered)) {
      if (isDeepStrictEqual(queued, delivered)) this.#progress.delete(name);
      return { next: 'done' };
    }
    const text = Object.keys(delivered).length > 0 ? JSON.stringify(delivered) : null;
    const patch = { metadata: { uid: progress.uid, annotations: { [announcedAnnotation]: text } } };
    const outcome = await this.#writer.patch(node, {
      what: 'announcements',
      cause: String(text),
      patch,
    });
    return requeueAt(waitAfter(outcome), 0);
  }
}
