import type { EventRecorder } from '../kube/events.ts';
import type { Metrics } from '../runtime/metrics.ts';
import type { Logger } from '../util/logger.ts';
import type { Pod } from './drain/pods.ts';
import type { Node } from './node.ts';
import type { Mark } from './notices/marks.ts';

/** Each step of an action, by the reason and the type of its Event. */
const steps = {
  TurnGranted: 'Normal',
  TurnEnded: 'Normal',
  TurnExpired: 'Warning',
  DrainForced: 'Warning',
  Cordoned: 'Normal',
  ExcludedFromLoadBalancers: 'Normal',
  DrainStarted: 'Normal',
  PodEvicted: 'Normal',
  EvictionRefused: 'Warning',
  PodDeleted: 'Warning',
  Drained: 'Normal',
  DrainIncomplete: 'Warning',
  Acknowledged: 'Normal',
  HookCompleted: 'Normal',
  OutOfService: 'Warning',
  BackInService: 'Normal',
  Uncordoned: 'Normal',
  ReturnedToLoadBalancers: 'Normal',
} as const;

export type Step = keyof typeof steps;

/** Tells of what was done to a node: in the log, as an Event on it, and in a metric. */
export class NodeReporter {
  readonly #steps;
  readonly #noticeToMark;

  constructor(
    private readonly events: EventRecorder,
    metrics: Metrics,
    private readonly log: Logger,
  ) {
    this.#steps = metrics.counter('node_actions_total', 'Steps of cordons and drains.', ['step']);
    this.#noticeToMark = metrics.histogram(
      'notice_to_mark_seconds',
      'From the poll that saw a notice until the API server has the mark.',
      ['condition'],
      [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    );
    // So that `increase` sees the first one too.
    for (const step of Object.keys(steps)) this.#steps.inc({ step }, 0);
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
    this.#count(node, step, message);
    this.#record(node, steps[step], step, message);
  }

  /** Logs and counts at once, and gives the function that records the Node's and the pod's Event. */
  podStep(node: Node, { metadata }: Pod, step: Step, message: string): () => void {
    this.#count(node, step, message);
    const { namespace, name, uid } = metadata;
    return () => {
      this.#record(node, steps[step], step, message);
      this.events.record(
        { apiVersion: 'v1', kind: 'Pod', namespace, name, uid },
        {
          type: steps[step],
          reason: step,
          message: `Node ${node.metadata.name} is being drained. ${message}`,
        },
      );
    };
  }

  #count({ metadata: { name } }: Node, step: Step, message: string): void {
    this.#steps.inc({ step });
    this.log[steps[step] === 'Normal' ? 'info' : 'warn']({ name, step }, message);
  }

  #record({ metadata }: Node, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { name, uid } = metadata;
    this.events.record({ apiVersion: 'v1', kind: 'Node', name, uid }, { type, reason, message });
  }
}
