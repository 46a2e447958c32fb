// Sends one request for one pod, and tells of it.
import { ApiError, hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { pathOf } from '../../kube/resource.ts';
import type { Clock } from '../../util/clock.ts';
import { keyOf } from '../../util/object-key.ts';
import { messageOf } from '../../util/text.ts';
import { attachPatch, detachPatch, type Detachment } from '../model/detachment.ts';
import type { Role } from '../model/drain-record.ts';
import type { Node } from '../model/node.ts';
import { cappedGrace, pods, type Pod } from '../model/pod.ts';
import type { NodeReporter } from '../model/reporter.ts';
import type { Step } from '../model/steps.ts';
import type { Attempt, Verb } from '../plan/pod-plan.ts';

const options = { timeoutMs: 10_000 };
/**
 * By this the chart's admission policy picks out an agent's evictions, to keep them to its node.
 * That takes a look at every pod of the namespace, which a coordinator's must not pay for.
 */
const evictionLabels = { 'bellwether.dev/eviction': 'true' };

export interface PodRequest {
  node: Node;
  pod: Pod;
  verb: Verb;
  /** The drain's, and by when the pod must have stopped. Infinity is none. */
  deadline: number;
  stopBy: number;
  budget?: { name: string; version: string; hasRoom: boolean } | undefined;
  detachment?: Detachment | undefined;
}

export interface Answer {
  /** What refused it, if anything did. Pods that are refused for the same cause are retried as one. */
  blocker: string | undefined;
  /** The time that it took says how fast evictions are. */
  isTimed: boolean;
  /** It was accepted or forbidden, as opposed to meeting an API server in trouble. */
  isVerdict: boolean;
}

const causeOf = (error: unknown) => (error instanceof ApiError && error.causes[0]) || '';

function blockerOf({ metadata: { namespace } }: Pod, error: unknown): string {
  const [, name] = /^The disruption budget ([-.a-z0-9]+) /.exec(causeOf(error)) ?? [];
  if (name) return `disruption budget ${keyOf({ namespace, name })}`;
  if (!(error instanceof ApiError)) return `a request with no answer in ${namespace}`;
  const overlaps = error.message.includes('more than one PodDisruptionBudget');
  return `${overlaps ? 'disruption budgets that overlap' : `HTTP ${error.status}`} in ${namespace}`;
}

export class PodRequests {
  /** Events wait while requests are in flight: they would compete for the API server. */
  readonly #events: (() => void)[] = [];

  constructor(
    private readonly client: KubeClient,
    private readonly reporter: NodeReporter,
    private readonly clock: Clock,
    private readonly role: Role,
  ) {}

  flushEvents(): void {
    for (const record of this.#events.splice(0)) record();
  }

  /** One pod's trouble is no other's, so this does not reject. */
  async send(request: PodRequest, earlier: Attempt | undefined): Promise<Answer> {
    const { pod, verb, stopBy } = request;
    const subject = `pod ${keyOf(pod.metadata)}`;
    const graceSeconds = cappedGrace(pod, stopBy, this.clock.now());
    try {
      await this.#call(request, graceSeconds);
    } catch (error) {
      const blocker = blockerOf(pod, error);
      // As a rule the pod is gone or replaced, which the watch is about to tell. But a node is also
      // told 404 of a pod that is too new for the API server's admission cache.
      if (!hasStatus(error, 404, 409) && earlier?.blocker !== blocker) {
        const cause = `${messageOf(error)} ${causeOf(error)}`.trim();
        const message = `Cannot ${verb === 'delete' ? 'evict' : verb} ${subject}, and will keep trying: ${cause}`;
        this.report(request, 'EvictionRefused', message);
      }
      return {
        blocker,
        isTimed: hasStatus(error, 429),
        isVerdict: hasStatus(error, 400, 403, 422),
      };
    }
    const grace = graceSeconds ? `, with ${graceSeconds}s to stop` : '';
    const reports = {
      evict: ['PodEvicted', `Evicted ${subject}${grace}.`],
      delete: ['PodDeleted', `Deleted ${subject} at its last safe moment${grace}.`],
      detach: [
        'PodDetached',
        `Detached ${subject} from its ReplicaSet, so that its replacement starts first.`,
      ],
      attach: ['PodAttached', `Gave ${subject} back to its ReplicaSet.`],
    } as const;
    const [step, message] = reports[verb];
    this.report(request, step, message);
    return { blocker: undefined, isTimed: true, isVerdict: true };
  }

  report({ node, pod }: Pick<PodRequest, 'node' | 'pod'>, step: Step, message: string): void {
    this.#events.push(this.reporter.podStep(node, pod, step, message));
  }

  #call(
    { pod: { metadata }, verb, detachment }: PodRequest,
    gracePeriodSeconds: number | undefined,
  ) {
    const { namespace, name, uid } = metadata;
    if (detachment) {
      const patch = (verb === 'detach' ? detachPatch : attachPatch)(uid, detachment);
      return this.client.patch(pathOf(pods, metadata), 'strategic', patch, options);
    }
    // The precondition spares a namesake that a StatefulSet has made on another node.
    const deleteOptions = { gracePeriodSeconds, preconditions: { uid } };
    if (verb === 'delete')
      return this.client.delete(pathOf(pods, metadata), deleteOptions, options);
    const eviction = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name, labels: this.role === 'agent' ? evictionLabels : undefined },
      deleteOptions,
    };
    return this.client.create(pathOf(pods, metadata, 'eviction'), eviction, options);
  }
}
