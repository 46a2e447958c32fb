// The one queue for all that a process asks of pods: paced by budget, and fair between namespaces.
import { backoffDelay } from '../../util/backoff.ts';
import type { Context } from '../../util/context.ts';
import type { Pod } from '../model/pod.ts';
import type { Attempt, History } from '../plan/pod-plan.ts';
import { hangsAfterMs, maxConcurrency, nextPace, type Pace } from './pace.ts';
import type { Answer, PodRequest } from './pod-requests.ts';

/** As many as a client has sockets. Only requests that hang can fill them. */
const maxInFlight = 48;
/** For requests that no budget makes collide. */
const patchConcurrency = 4;
const leastRetryMs = 500;
/** An eviction counts against its workload until a watch shows it, even if its drain has ended. */
const shownWithinMs = 60_000;

export interface Sender {
  /** Resolves once the Node has been read afresh. It may change what is wanted, and may reject. */
  confirm(request: PodRequest): Promise<void>;
  /** Does not reject. */
  send(request: PodRequest, earlier: Attempt | undefined): Promise<Answer>;
  /** After each answer. */
  onAnswer(): void;
}

/** Requests that may not run side by side, and that the same thing has refused, if anything has. */
interface Line {
  lane: string;
  namespace: string;
  blocker: string | undefined;
  /** The next is last. */
  requests: PodRequest[];
}

interface Flight {
  line: Line;
  request: PodRequest;
  at: number;
}

interface Refusal {
  firstAt: number;
  at: number;
  retries: number;
  budgetVersion: string | undefined;
}

/** Two evictions under one budget collide. Where budgets are not known, those of a namespace may. */
const laneOf = ({ pod, verb, budget }: PodRequest) =>
  (verb === 'evict' && budget?.name) || `${verb} in ${pod.metadata.namespace}`;

/** Retries slow down, and speed up as the deadline nears or when the budget shows room. */
function retryAt(refusal: Refusal | undefined, { deadline, budget }: PodRequest): number {
  if (!refusal) return -Infinity;
  const { firstAt, at, retries } = refusal;
  if (budget?.hasRoom && budget.version !== refusal.budgetVersion) return -Infinity;
  // A machine may be off for weeks.
  const usualMs = Math.min(30_000, Math.max(5000, (at - firstAt) / 4));
  const slowestMs = at < deadline ? Math.min(usualMs, (deadline - at) / 4) : usualMs;
  const backoff = { baseMs: leastRetryMs, maxMs: Math.max(leastRetryMs, slowestMs) };
  return at + backoffDelay(retries, backoff, () => 0);
}

export class EvictionQueue implements History {
  /** By the pod's UID, like the next. */
  #wanted = new Map<string, PodRequest>();
  readonly #attempts = new Map<string, Attempt>();
  #lines = new Map<string, Line>();
  readonly #flights = new Set<Flight>();
  readonly #refusals = new Map<string, Refusal>();
  readonly #paces = new Map<string, Pace>();
  /** By namespace, the number of its last request. */
  readonly #servedAs = new Map<string, number>();
  #sent = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly sender: Sender,
    private readonly context: Pick<Context, 'clock' | 'signal'>,
  ) {}

  /** An answer is about to come. A request that hangs is not waited for. */
  get isBusy(): boolean {
    return [...this.#flights].some((flight) => !this.#isHanging(flight));
  }

  attemptOf({ metadata }: Pod): Attempt | undefined {
    return this.#attempts.get(metadata.uid);
  }

  hangs({ metadata: { namespace } }: Pod): boolean {
    for (const flight of this.#flights) {
      const isEviction = flight.request.verb === 'evict' && flight.line.namespace === namespace;
      if (isEviction && this.#isHanging(flight)) return true;
    }
    return false;
  }

  /** Replaces all that is wanted, the most urgent first, and forgets the pods that are not `known`. */
  want(requests: readonly PodRequest[], known: ReadonlySet<string>): void {
    const now = this.context.clock.now();
    for (const [uid, { verb, state, at }] of this.#attempts) {
      const mayBeUnseen = verb === 'evict' && state !== 'failed' && now < at + shownWithinMs;
      if (!known.has(uid) && !mayBeUnseen) this.#attempts.delete(uid);
    }
    if (known.size === 0)
      for (const map of [this.#refusals, this.#paces, this.#servedAs]) map.clear();
    this.#wanted = new Map(requests.map((request) => [request.pod.metadata.uid, request]));
    const sending = new Set(
      [...this.#flights].map(({ request }) => request.verb + request.pod.metadata.uid),
    );
    const askedAt = ({ pod }: PodRequest) => this.#attempts.get(pod.metadata.uid)?.at ?? 0;
    this.#lines = new Map();
    // Pods that have been refused take turns.
    for (const request of requests.toSorted((a, b) => askedAt(a) - askedAt(b)).reverse()) {
      const isSending = sending.has(request.verb + request.pod.metadata.uid);
      if (!isSending && this.#isOpen(request)) this.#lineOf(request).requests.push(request);
    }
    this.#dispatch();
  }

  /** Whether the last attempt leaves this request still to be made. */
  #isOpen({ pod, verb }: PodRequest): boolean {
    const last = this.#attempts.get(pod.metadata.uid);
    if (last?.state === 'inFlight') return verb === 'delete';
    if (last?.state !== 'accepted') return true;
    return last.verb !== verb || last.version !== pod.metadata.resourceVersion;
  }

  #lineOf(request: PodRequest): Line {
    const { namespace, uid } = request.pod.metadata;
    const last = this.#attempts.get(uid);
    const [lane, blocker] = [
      laneOf(request),
      last?.verb === request.verb ? last.blocker : undefined,
    ];
    const key = `${lane} ${blocker ?? ''}`;
    const line = this.#lines.get(key) ?? { lane, namespace, blocker, requests: [] };
    this.#lines.set(key, line);
    return line;
  }

  #hangsAt({ line, at }: Flight): number {
    return at + hangsAfterMs(this.#paces.get(line.lane));
  }

  #isHanging(flight: Flight): boolean {
    return this.context.clock.now() >= this.#hangsAt(flight);
  }

  #dispatch(): void {
    const { clock, signal } = this.context;
    this.#cancelTimer?.();
    if (signal.aborted) return;
    for (let line; (line = this.#nextLine());) {
      const request = line.requests.pop();
      if (request) void this.#fly({ line, request, at: clock.now() });
    }
    const times = [
      ...[...this.#flights].map((flight) => this.#hangsAt(flight)),
      ...[...this.#lines.values()].map((line) => this.#dueAt(line)),
    ].filter((at) => at > clock.now() && at < Infinity);
    const nextAt = times.reduce((a, b) => Math.min(a, b), Infinity);
    if (nextAt < Infinity)
      this.#cancelTimer = clock.after(nextAt - clock.now(), () => this.#dispatch());
  }

  #dueAt({ requests, blocker }: Line): number {
    const next = requests.at(-1);
    return next ? retryAt(this.#refusals.get(blocker ?? ''), next) : Infinity;
  }

  /** Of the lines that may send, the one whose namespace has waited longest. */
  #nextLine(): Line | undefined {
    const now = this.context.clock.now();
    const all = [...this.#flights];
    // A request that hangs holds up nothing, but for the share of sockets that its namespace may take.
    const live = all.filter((flight) => !this.#isHanging(flight));
    if (live.length >= maxConcurrency || all.length >= maxInFlight) return undefined;
    const hasRoom = (line: Line) => {
      const { lane, namespace, blocker } = line;
      const { verb, budget } = line.requests.at(-1) ?? {};
      const paced = budget ? 1 : (this.#paces.get(lane)?.concurrency ?? 1);
      const mates = live.filter((flight) => flight.line.lane === lane);
      const alike = all.filter(
        (one) => one.line.namespace === namespace && one.request.verb === verb,
      );
      // One pod is enough to find out whether a budget still refuses.
      const isProbed = blocker !== undefined && mates.some((one) => one.line.blocker === blocker);
      const room = verb === 'evict' ? paced : patchConcurrency;
      return mates.length < room && alike.length < maxConcurrency && !isProbed;
    };
    const rankOf = ({ namespace }: Line) => this.#servedAs.get(namespace) ?? 0;
    let best: Line | undefined;
    for (const line of this.#lines.values()) {
      if ((!best || rankOf(line) < rankOf(best)) && this.#dueAt(line) <= now && hasRoom(line))
        best = line;
    }
    return best;
  }

  async #fly(flight: Flight): Promise<void> {
    const { uid } = flight.request.pod.metadata;
    this.#flights.add(flight);
    this.#servedAs.set(flight.line.namespace, ++this.#sent);
    const isConfirmed = await this.sender.confirm(flight.request).then(
      () => true,
      () => false,
    );
    const request = this.#wanted.get(uid);
    if (request?.verb === flight.request.verb) await this.#attempt(request, flight, isConfirmed);
    this.#flights.delete(flight);
    this.#dispatch();
    this.sender.onAnswer();
  }

  async #attempt(request: PodRequest, flight: Flight, isConfirmed: boolean): Promise<void> {
    const { pod, verb, stopBy, budget } = request;
    const { uid, resourceVersion: version } = pod.metadata;
    const { clock } = this.context;
    const last = this.#attempts.get(uid);
    const at = (flight.at = clock.now());
    const detachments = last?.detachments ?? 0;
    const earlier = last?.verb === verb ? last : undefined;
    const attempt: Attempt = {
      ...{ verb, state: 'inFlight', version, stopBy, at, detachments },
      blocker: earlier?.blocker,
    };
    this.#attempts.set(uid, attempt);
    const { blocker, isTimed, isVerdict }: Answer = isConfirmed
      ? await this.sender.send(request, earlier)
      : { blocker: 'an API server that does not show the Node', isTimed: false, isVerdict: false };
    if (verb === 'detach' && isVerdict) attempt.detachments++;
    if (isTimed) this.#measure(flight);

    if (blocker === undefined) this.#refusals.delete(attempt.blocker ?? '');
    else {
      const before = this.#refusals.get(blocker);
      const retries = before ? before.retries + Number(attempt.blocker === blocker) : 0;
      const firstAt = before?.firstAt ?? at;
      this.#refusals.set(blocker, { firstAt, at, retries, budgetVersion: budget?.version });
    }
    Object.assign(attempt, { state: blocker === undefined ? 'accepted' : 'failed', blocker });
  }

  #measure({ line, at }: Flight): void {
    const now = this.context.clock.now();
    const starts = [...this.#flights].flatMap((other) =>
      other.line.lane === line.lane ? other.at : [],
    );
    const backlog = this.#lines.get(`${line.lane} `)?.requests.length ?? 0;
    const measured = { latencyMs: now - at, slowestMs: now - Math.min(...starts), backlog, now };
    this.#paces.set(line.lane, nextPace(this.#paces.get(line.lane), measured));
  }
}
