import type { EventRecorder } from '../../kube/events.ts';
import type { EventKind } from '../../provider/coordinator.ts';
import type { Metrics } from '../../runtime/metrics.ts';
import type { Logger } from '../../util/logger.ts';
import { nodeSteps, type Step } from './steps.ts';
import type { Verdict } from './drain-record.ts';
import type { Pod } from './pod.ts';
import type { Node } from './node.ts';
import type { Mark } from './marks.ts';

/** What a drain cost, in numbers. */
export interface Cost {
  darkMs: number;
  cutShort: number;
  lost: number;
}

/** Tells of what was done to a node: in the log, as an Event on it, and in a metric. */
export class NodeReporter {
  readonly #steps;
  readonly #noticeToMark;
  readonly #downtime;
  readonly #pods;

  constructor(
    private readonly events: EventRecorder,
    metrics: Metrics,
    private readonly log: Logger,
  ) {
    this.#steps = metrics.counter('node_actions_total', 'Steps of cordons and drains.', ['step']);
    this.#noticeToMark = metrics.histogram(
      'notice_to_mark_seconds',
      'From the poll that saw a notice until the API server has its condition.',
      ['condition'],
      [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    );
    this.#downtime = metrics.counter(
      'drain_downtime_seconds_total',
      'The time for which drains have left workloads with no ready pod, summed over the workloads.',
      [],
    );
    this.#pods = metrics.counter(
      'drain_pods_total',
      'Pods that a deadline cut short, or that were lost with their machine.',
      ['fate'],
    );
    // So that `increase` sees the first one too.
    for (const fate of ['cut_short', 'lost']) this.#pods.inc({ fate }, 0);
    for (const step of Object.keys(nodeSteps)) this.#steps.inc({ step }, 0);
  }

  marked(node: Node, mark: Mark, tookMs: number | undefined): void {
    const { type: condition, status, reason, message } = mark;
    const isNotice = status === 'True';
    if (isNotice && tookMs !== undefined) {
      this.#noticeToMark.observe({ condition }, tookMs / 1000);
    }
    this.log.info({ name: node.metadata.name, condition, status, reason }, message);
    this.#record(node, isNotice ? 'Warning' : 'Normal', reason, `${condition}: ${message}`);
  }

  step(node: Node, step: Step, message: string): void {
    this.report(node, { reason: step, type: nodeSteps[step] }, message);
  }

  verdict(node: Node, { reason, message }: Verdict, cost: Cost): void {
    this.#downtime.inc(cost.darkMs / 1000);
    this.#pods.inc({ fate: 'cut_short' }, cost.cutShort);
    this.#pods.inc({ fate: 'lost' }, cost.lost);
    this.step(node, reason, message);
  }

  report(node: Node, kind: EventKind, message: string): void {
    this.#count(node, kind, message);
    this.#record(node, kind.type, kind.reason, message);
  }

  /** Logs and counts at once, and gives the function that records the Node's and the pod's Event. */
  podStep(node: Node, { metadata }: Pod, step: Step, message: string): () => void {
    this.#count(node, { reason: step, type: nodeSteps[step] }, message);
    const { namespace, name, uid } = metadata;
    return () => {
      this.#record(node, nodeSteps[step], step, message);
      this.events.record(
        { apiVersion: 'v1', kind: 'Pod', namespace, name, uid },
        {
          type: nodeSteps[step],
          reason: step,
          message: `Node ${node.metadata.name} is being drained. ${message}`,
        },
      );
    };
  }

  #count({ metadata: { name } }: Node, { reason: step, type }: EventKind, message: string): void {
    this.#steps.inc({ step });
    this.log[type === 'Normal' ? 'info' : 'warn']({ name, step }, message);
  }

  #record({ metadata }: Node, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { name, uid } = metadata;
    this.events.record({ apiVersion: 'v1', kind: 'Node', name, uid }, { type, reason, message });
  }
}
