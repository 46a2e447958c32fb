// Which pods to ask for now: a pure function of the pods, the requests so far and the time.
import { backoffDelay } from '../../util/backoff.ts';
import { hangsAfterMs, maxConcurrency, type Pace } from './pace.ts';
import { cappedGrace, isCritical, stopsBy, type Pod } from './pods.ts';

/** A deletion at the deadline itself would come too late: the agent may go with its machine. */
const lastCallMs = 2000;
const leastRetryMs = 500;
/** A pod that is this far past its grace period is on a machine that is off, and will not go. */
const stuckAfterMs = 10_000;

export type Verb = 'evict' | 'delete';

/** The last request for one pod. */
export interface Attempt {
  verb: Verb;
  state: 'inFlight' | 'accepted' | 'failed';
  at: number;
  /** The deadline that its grace period was capped to. */
  deadline: number;
  /** What refused this request or the one before, such as `disruption budget shop/web`. */
  blocker: string | undefined;
}

export interface EvictionHistory {
  /** By the pod's UID. */
  attempts: ReadonlyMap<string, Attempt>;
  /** When each blocker last refused, and how many retries it has refused in a row. */
  refusals: ReadonlyMap<string, { at: number; retries: number }>;
  /** By namespace. */
  paces: ReadonlyMap<string | undefined, Pace>;
}

export interface DrainTimes {
  now: number;
  beganAt: number;
  /** Infinity if there is none. */
  deadline: number;
  /** By when pods must have stopped: the deadline, or Infinity in a drill. */
  stopBy: number;
  deleteAtDeadline: boolean;
}

export interface EvictionPlan {
  requests: { pod: Pod; verb: Verb }[];
  /** When to plan again, if no pod changes and no request ends. Infinity is never. */
  againAt: number;
}

/** `pods` are those that have to leave and are still there. */
export function planEvictions(
  pods: readonly Pod[],
  history: EvictionHistory,
  times: DrainTimes,
): EvictionPlan {
  const { now, deadline, stopBy, deleteAtDeadline } = times;
  const attemptOf = (pod: Pod) => history.attempts.get(pod.metadata.uid);
  const paceOf = (pod: Pod) => history.paces.get(pod.metadata.namespace);
  const lastCallAt = deleteAtDeadline ? stopBy - lastCallMs : Infinity;
  const wakeUps = [lastCallAt, deadline];

  // Each request in flight takes a place under its verb, its namespace and its blocker.
  const taken = new Map<string, number>();
  const take = (place: string) => taken.set(place, (taken.get(place) ?? 0) + 1);
  const hanging = new Set<string | undefined>();
  for (const pod of pods) {
    const attempt = attemptOf(pod);
    if (attempt?.state !== 'inFlight') continue;
    const hangsAt = attempt.at + hangsAfterMs(paceOf(pod));
    wakeUps.push(hangsAt);
    if (now >= hangsAt) hanging.add(pod.metadata.namespace);
    const places = placesOf(pod, attempt.verb, attempt.blocker, history);
    for (const [place] of now < hangsAt ? places : places.slice(0, 1)) take(place);
  }

  const ordinaryUntil = pods.reduce(
    (until, pod) => (isCritical(pod) ? until : Math.max(until, stopsBy(pod) + stuckAfterMs)),
    -Infinity,
  );
  const requests: EvictionPlan['requests'] = [];
  for (const pod of inEvictionOrder(pods, history.attempts)) {
    const attempt = attemptOf(pod);
    const isDone = attempt?.state === 'accepted' && attempt.deadline <= stopBy;
    if (isDone || (pod.metadata.deletionTimestamp && !cappedGrace(pod, stopBy, now))) continue;

    const hasFailed = attempt?.state === 'failed' || hanging.has(pod.metadata.namespace);
    const verb = now >= lastCallAt && hasFailed ? 'delete' : 'evict';
    const isEscalation = verb === 'delete' && attempt?.verb !== 'delete';
    if (attempt?.state === 'inFlight' && !isEscalation) continue;

    const blocker = attempt?.state === 'failed' && !isEscalation ? attempt.blocker : undefined;
    const dueAt = Math.max(
      isCritical(pod) ? Math.min(ordinaryUntil, criticalLatestAt(pod, times)) : -Infinity,
      blocker === undefined ? -Infinity : retryAt(history.refusals.get(blocker), deadline),
    );
    const places = placesOf(pod, verb, blocker, history);
    if (dueAt > now) wakeUps.push(dueAt);
    else if (places.every(([place, room]) => (taken.get(place) ?? 0) < room)) {
      for (const [place] of places) take(place);
      requests.push({ pod, verb });
    }
  }
  return { requests, againAt: Math.min(...wakeUps.filter((at) => at > now)) };
}

/** Pods that have had no request come first, and of those the slowest to stop. The rest take turns. */
export function inEvictionOrder(
  pods: readonly Pod[],
  attempts: EvictionHistory['attempts'] = new Map(),
): Pod[] {
  const askedAt = ({ metadata }: Pod) => attempts.get(metadata.uid)?.at ?? 0;
  return pods.toSorted(
    (a, b) =>
      askedAt(a) - askedAt(b) ||
      Number(isCritical(a)) - Number(isCritical(b)) ||
      b.spec.terminationGracePeriodSeconds - a.spec.terminationGracePeriodSeconds,
  );
}

/** The limits that a request counts against, the node's own first. */
function placesOf(
  { metadata: { namespace } }: Pod,
  verb: Verb,
  blocker: string | undefined,
  { paces }: EvictionHistory,
): [place: string, room: number][] {
  const places: [string, number][] = [[verb, maxConcurrency]];
  if (verb === 'evict')
    places.push([`${namespace ?? ''}/`, paces.get(namespace)?.concurrency ?? 1]);
  // One pod is enough to find out whether a budget still refuses.
  if (blocker !== undefined) places.push([blocker, 1]);
  return places;
}

/** A critical pod waits for the others, but keeps its grace period, up to half of the drain's time. */
function criticalLatestAt({ spec }: Pod, { beganAt, deadline }: DrainTimes): number {
  const needsMs = spec.terminationGracePeriodSeconds * 1000 + lastCallMs;
  return deadline - Math.min(needsMs, (deadline - beganAt) / 2);
}

/** Retries slow down, speed up as the deadline nears, and end with one at the deadline. */
function retryAt(refusal: { at: number; retries: number } | undefined, deadline: number): number {
  if (!refusal) return -Infinity;
  const { at, retries } = refusal;
  if (at >= deadline) return Infinity;
  // With no deadline the machine may be off for weeks.
  const slowestMs = deadline === Infinity ? 30_000 : Math.min(5000, (deadline - at) / 4);
  const backoff = { baseMs: leastRetryMs, maxMs: Math.max(leastRetryMs, slowestMs) };
  return Math.min(deadline, at + backoffDelay(retries, backoff, () => 0));
}
