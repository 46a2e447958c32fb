// What the decisions ask of pods now.
import type { Node } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';
import type { Decision } from '../plan/decide.ts';
import { budgetName } from '../plan/describe.ts';
import { stopBy } from '../plan/drain.ts';
import type { PodPlan, Verb } from '../plan/pod-plan.ts';
import type { PodRequest } from './pod-requests.ts';

const isVerb = (step: PodPlan['step']): step is Verb =>
  step === 'evict' || step === 'delete' || step === 'detach' || step === 'attach';

/** The most urgent first. `known` has the UIDs of all the pods that were considered. */
export function wantedRequests(
  decisions: readonly Decision[],
  detached: readonly { node: Node; pod: Pod }[],
  now: number,
): { requests: PodRequest[]; known: Set<string> } {
  const known = new Set<string>();
  const requests: (PodRequest & { lastSafeAt: number })[] = [];
  for (const { drain, plans } of decisions) {
    if (!drain) continue;
    for (const { pod, step, budget, isHeld, detachment, lastSafeAt } of plans) {
      known.add(pod.metadata.uid);
      if (!isVerb(step)) continue;
      requests.push({
        node: drain.node,
        pod,
        verb: step,
        detachment,
        lastSafeAt,
        deadline: drain.deadline,
        stopBy: stopBy(drain, now),
        budget: budget && {
          name: budgetName(budget),
          version: budget.metadata.resourceVersion,
          hasRoom: !isHeld,
        },
      });
    }
  }
  // Whatever has ended its drain, a pod that no plan keeps detached goes back to its ReplicaSet.
  for (const { node, pod } of detached) {
    if (pod.stopping || known.has(pod.metadata.uid)) continue;
    known.add(pod.metadata.uid);
    const never = { deadline: Infinity, stopBy: Infinity, lastSafeAt: Infinity };
    requests.push({ node, pod, verb: 'attach', detachment: pod.detachment, ...never });
  }
  requests.sort((a, b) => a.lastSafeAt - b.lastSafeAt || 0);
  return { requests, known };
}
