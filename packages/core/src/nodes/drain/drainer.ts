import { isDeepStrictEqual } from 'node:util';
import type { LeaderContext } from '../../kube/leader-election.ts';
import type { DrainOutcome } from '../../provider/coordinator.ts';
import { untilAborted, type Clock } from '../../util/clock.ts';
import { keyOf } from '../../util/object-key.ts';
import { messageOf } from '../../util/text.ts';
import type { Role, Verdict } from '../model/drain-record.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { policyAnnotation, type Pod } from '../model/pod.ts';
import { onServerClock, standingNotices } from '../notices/standing.ts';
import type { NoticeStore } from '../notices/store.ts';
import { decide, type Decision, type Observed } from '../plan/decide.ts';
import { strandedPod, type Running } from '../plan/holding.ts';
import { nodeWrites } from '../plan/node-writes.ts';
import { verdictOf, verdictOnEarlyEnd } from '../plan/outcome.ts';
import type { TurnSettings } from '../plan/turns.ts';
import { Confirmations } from './confirmations.ts';
import { DrainEnds } from './drain-ends.ts';
import { EvictionQueue } from './eviction-queue.ts';
import { NodeActions } from './node-actions.ts';
import { PodRequests } from './pod-requests.ts';
import { reportChanges } from './report.ts';
import { isInvolved, TrackedNode } from './tracked-node.ts';
import type { DrainView } from './view.ts';
import { wantedRequests } from './wanted-requests.ts';

/** Time alone changes decisions, so they are made again this often while any Node is involved. */
const tickMs = { evicting: 250, otherwise: 1000 };
/** Deciding gets about a tenth of the time, however much changes. */
const restPerWorkMs = 9;
const longestRestMs = 1000;

export interface DrainerOptions {
  role: Role;
  view: DrainView;
  /** A coordinator's. */
  settings?: (TurnSettings & { replacePods: boolean }) | undefined;
  /** The Nodes that are this program's, and not another region's. */
  covers?: ((node: Node) => boolean) | undefined;
  /** The clock that the sources' times are on. */
  cloudClock: Clock;
  /** Given once for the process: a leader that gets its Lease back has found no standby. */
  handedOver?: Set<string> | undefined;
  onOutcome?: ((name: string) => void) | undefined;
  /** For a drain whose Node or notice has gone first, so that no record can hold its verdict. */
  onUnrecorded?: ((node: Node, verdict: Verdict) => void) | undefined;
}

/** The loop around `decide`: it gathers what is known, and hands each decision to those that act on it. */
export class Drainer {
  readonly #tracked = new Map<string, TrackedNode>();
  /** The Nodes that have changed, and may have become involved. */
  readonly #changed = new Set<string>();
  readonly #actions: NodeActions;
  readonly #ends: DrainEnds;
  readonly #requests: PodRequests;
  readonly #queue: EvictionQueue;
  readonly #confirmations: Confirmations;
  readonly #sparedPod: string | undefined;
  #workloads = new Set<string>();
  #departed: Running[] = [];
  #nodes: 'cached' | 'listing' | 'fresh' = 'cached';
  #restsUntil = -Infinity;
  #next: { at: number; cancel(): void } | undefined;

  /** The clock of `leader` is the API server's. */
  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
    private readonly options: DrainerOptions,
  ) {
    const { view } = options;
    const { clock, signal } = leader;
    const onChange = () => this.#decideIn(0);
    const sparedPod = (this.#sparedPod = leader.handOver ? undefined : parts.ownPod);
    this.#actions = new NodeActions(parts, leader, onChange);
    this.#ends = new DrainEnds(parts, store, leader, { sparedPod, onChange });
    this.#requests = new PodRequests(
      parts.actionClient.withOwnSockets(),
      parts.reporter,
      clock,
      options.role,
    );
    const source = {
      podsOn: (name: string) => view.podsOn(name),
      read: (node: Node) => this.#read(node),
    };
    this.#confirmations = new Confirmations(source, clock);
    this.#queue = new EvictionQueue(
      {
        confirm: async ({ node, pod }) => {
          await this.#confirmations.confirm(node, pod);
          // A drainer that has stopped makes no new decision of what it has just read.
          signal.throwIfAborted();
          if (!leader.mayWrite()) throw new Error('the Lease has run out');
        },
        send: (request, earlier) => this.#requests.send(request, earlier),
        onAnswer: () => (signal.aborted ? this.#requests.flushEvents() : onChange()),
      },
      leader,
    );

    parts.nodes.onChange(signal, (name) => this.enqueue(name));
    for (const [name] of parts.nodes.entries()) this.enqueue(name);
    view.onChange(signal, (pod) => {
      const matters = pod
        ? this.#tracked.has(pod.nodeName) || this.#workloads.has(pod.workload) || pod.detachment
        : this.#tracked.size > 0 || view.detachedPods().length > 0;
      if (matters) onChange();
    });
  }

  get decisions(): Decision[] {
    return [...this.#tracked.values()].flatMap(({ decision }) => decision ?? []);
  }

  /** For a Node that has changed, or of which a source has said something new. */
  enqueue(name: string): void {
    this.#changed.add(name);
    this.#decideIn(0);
  }

  /** Undefined too while an answer of the sources is not yet part of the decision. */
  outcomeOf(name: string): DrainOutcome | undefined {
    const { decision, answersVersion } = this.#tracked.get(name) ?? {};
    if (answersVersion !== this.store.answers(name).version) return undefined;
    if (decision?.phase === 'missed') return 'outOfTime';
    return decision?.phase === 'drained' ? 'drained' : undefined;
  }

  async stopped(): Promise<void> {
    await untilAborted(this.leader.signal);
    this.#next?.cancel();
    await Promise.all([this.#actions.stopped(), this.#ends.stopped()]);
    this.#requests.flushEvents();
  }

  #decideIn(delayMs: number): void {
    const { clock, signal } = this.leader;
    const at = Math.max(clock.elapsed() + delayMs, this.#restsUntil);
    if (signal.aborted || at >= (this.#next?.at ?? Infinity)) return;
    this.#next?.cancel();
    this.#next = { at, cancel: clock.after(at - clock.elapsed(), () => this.#decideNow()) };
  }

  #decideNow(): void {
    const { clock, log, signal } = this.leader;
    this.#next?.cancel();
    this.#next = undefined;
    if (signal.aborted) return;
    const startedAt = clock.elapsed();
    try {
      this.#decide();
    } catch (error) {
      log.error(`A drain's decision failed, and will be retried: ${messageOf(error)}`);
    }
    const restMs = Math.min(longestRestMs, restPerWorkMs * (clock.elapsed() - startedAt));
    const { decisions } = this;
    // A cordon waits for no rest.
    this.#restsUntil =
      clock.elapsed() + (this.#actions.hasCordonsToTry ? restMs / restPerWorkMs : restMs);
    if (decisions.some(({ record, state }) => record && !state)) this.#decideIn(0);
    if (decisions.some(({ phase }) => phase === 'evicting')) this.#decideIn(tickMs.evicting);
    if (decisions.length + this.options.view.detachedPods().length > 0)
      this.#decideIn(tickMs.otherwise);
  }

  #decide(): void {
    const { parts, leader } = this;
    const { role, view, settings, covers = () => true } = this.options;
    const now = leader.clock.now();
    const names = [...new Set([...this.#tracked.keys(), ...this.#changed])];
    this.#changed.clear();
    const observed = names.flatMap((name) => this.#observe(name, now) ?? []);
    const mayWait = observed.some(({ standing }) =>
      standing.notices.some((one) => one.action === 'drain' && one.kind !== 'termination'),
    );
    const hurries = observed.some(({ standing }) =>
      standing.notices.some((one) => one.action === 'drain' && one.kind === 'termination'),
    );
    view.need?.({ pods: mayWait || hurries, pause: mayWait && !hurries });
    for (const one of observed) one.pods = view.podsOn(one.node.metadata.name);

    const takesTurns =
      settings &&
      observed.some(({ standing }) => standing.notices.some(({ kind }) => kind !== 'termination'));
    this.#departed = this.#departed.filter((one) => strandedPod(one, view.workloads));
    const decisions = decide(observed, {
      departed: this.#departed,
      role,
      workloads: view.workloads,
      turns: settings,
      replacePods: settings?.replacePods ?? false,
      mayGrant: !settings || this.#nodes === 'fresh',
      nodeCount: takesTurns
        ? [...parts.nodes.entries()].filter(([, node]) => covers(node)).length
        : 0,
      pause: view.pause,
      history: this.#queue,
      sparedPod: this.#sparedPod,
      lastPod: parts.ownPod,
      now,
    });
    const { isBusy } = this.#queue;
    for (const decision of decisions) this.#follow(decision, isBusy, now);
    this.#workloads = new Set(
      decisions.flatMap(({ drain }) => drain?.record?.moved.map(({ workload }) => workload) ?? []),
    );
    if (settings && decisions.some(({ turn }) => turn?.is === 'waiting')) this.#listNodes();
    this.#request(decisions, now);
    if (!this.#queue.isBusy) this.#requests.flushEvents();
  }

  #observe(name: string, now: number): Observed | undefined {
    const { covers = () => true } = this.options;
    const node = this.parts.nodes.get(name);
    const known = this.#tracked.get(name);
    if (known && known.uid !== node?.metadata.uid) this.#forget(name, { isGone: true });
    const answers = this.store.answers(name);
    const cloudNow = this.options.cloudClock.now();
    const skewMs = this.leader.clock.now() - cloudNow;
    const standing =
      node && covers(node)
        ? onServerClock(standingNotices(node, answers, this.parts.flags, cloudNow), skewMs)
        : undefined;
    if (!node || !standing || !isInvolved(node, standing.notices)) {
      this.#forget(name);
      return undefined;
    }

    const tracked = this.#tracked.get(name) ?? new TrackedNode(node.metadata.uid);
    this.#tracked.set(name, tracked);
    if (tracked.answersVersion !== answers.version)
      queueMicrotask(() => this.options.onOutcome?.(name));
    tracked.answersVersion = answers.version;
    return {
      node: { ...node, drain: tracked.recordOf(node) },
      standing,
      pods: undefined,
      empty: this.#ends.emptyOf(name),
      seenAt: tracked.seenAt(standing.notices, now),
    };
  }

  #forget(name: string, { isGone = false } = {}): void {
    const { decision } = this.#tracked.get(name) ?? {};
    if (!this.#tracked.delete(name)) return;
    this.#actions.forget(name);
    this.#ends.follow(name, undefined);
    this.#confirmations.forget(name);
    if (!decision) return;
    const { observed, drain, isOurs, holdsTurn } = decision;
    if (isGone && drain) this.#departed.push({ ...decision, drain });
    this.#tellOfEarlyEnd(decision, { isGone });
    if (holdsTurn && isOurs && this.options.settings && !isGone) {
      this.parts.reporter.step(observed.node, 'TurnEnded', 'The next node may drain.');
    }
  }

  #tellOfEarlyEnd({ observed, drain, left, isOurs }: Decision, { isGone = false } = {}): void {
    const { role, onUnrecorded } = this.options;
    if (!drain?.record || drain.record.verdict || !(isOurs || role === 'coordinator')) return;
    const now = this.leader.clock.now();
    const outcome = isGone
      ? verdictOf(drain.record, { pods: left, fate: 'lost' }, now)
      : verdictOnEarlyEnd(drain.record, now);
    if (!outcome) return;
    this.parts.reporter.verdict(observed.node, outcome.verdict, outcome.cost);
    onUnrecorded?.(observed.node, outcome.verdict);
  }

  #follow(decision: Decision, isBusy: boolean, now: number): void {
    const { role, settings } = this.options;
    const { node } = decision.observed;
    const { name } = node.metadata;
    const [tracked, stored] = [this.#tracked.get(name), this.parts.nodes.get(name)];
    if (!tracked || !stored) return;
    const last = tracked.decision;
    tracked.decision = decision;
    if (last && !decision.drain?.record) this.#tellOfEarlyEnd(last);
    const holdsTurn = settings !== undefined && last?.holdsTurn === true && last.isOurs;
    reportChanges(this.parts.reporter, { record: node.drain, holdsTurn }, decision);
    this.#actions.want(stored, nodeWrites(stored, decision, role, now), isBusy);
    const needsEnd =
      decision.isOurs ||
      settings !== undefined ||
      decision.drain?.notices.some((one) => one.acknowledgeable);
    this.#ends.follow(name, needsEnd ? decision : undefined);
    if (last?.phase !== decision.phase) queueMicrotask(() => this.options.onOutcome?.(name));

    for (const { pod } of decision.plans) {
      if (pod.invalidPolicy === undefined || tracked.warnedOf.has(pod.metadata.uid)) continue;
      tracked.warnedOf.add(pod.metadata.uid);
      const value = JSON.stringify(pod.invalidPolicy.slice(0, 50));
      const message = `The annotation ${policyAnnotation} of pod ${keyOf(pod.metadata)} must be evict, wait or skip. It is ${value}, which counts as unset.`;
      this.#requests.report({ node, pod }, 'InvalidDrainAnnotation', message);
    }
  }

  #request(decisions: readonly Decision[], now: number): void {
    const { view, covers = () => true } = this.options;
    const detached = view.detachedPods().flatMap((pod) => {
      const node = this.parts.nodes.get(pod.nodeName);
      return node && covers(node) ? { node, pod } : [];
    });
    const { requests, known } = wantedRequests(decisions, detached, now);
    const handedOver = new Set(
      decisions.flatMap(({ drain, plans }) =>
        plans.flatMap(({ pod }) => (drain && this.#handsOverFor(drain.node, pod, now) ? pod : [])),
      ),
    );
    const ours = requests.filter(({ pod }) => !handedOver.has(pod));
    this.#queue.want(this.#actions.hasCordonsToTry ? [] : ours, known);
  }

  /** A leader whose own pod has to leave lets a standby drain it, once its Node shows that the drain has begun. */
  #handsOverFor(node: Node, pod: Pod, now: number): boolean {
    const { handedOver } = this.options;
    const { handOver, log } = this.leader;
    if (!handOver || !handedOver || keyOf(pod.metadata) !== this.parts.ownPod) return false;
    const drainId = `${node.metadata.uid} ${node.drain?.since ?? ''}`;
    if (handedOver.has(drainId)) return false;
    const stored = this.parts.nodes.get(node.metadata.name);
    const isShown = stored?.drain !== undefined && !this.#actions.hasCordonsToTry;
    if (isShown || now > (node.drain?.since ?? 0) + 2000) {
      handedOver.add(drainId);
      log.info(`This pod's Node ${node.metadata.name} is being drained; handing the Lease over`);
      handOver();
    }
    return true;
  }

  async #read({ metadata: { name, uid }, notices }: Node): Promise<void> {
    const fresh = await this.#actions.read(name);
    if (!fresh) throw new Error(`Node ${name} is gone`);
    const decided = this.#tracked.get(name)?.decision?.observed.node;
    const isSame =
      fresh.metadata.uid === uid &&
      isDeepStrictEqual(
        [fresh.notices, fresh.cordon, fresh.pause],
        [notices, decided?.cordon, decided?.pause],
      ) &&
      (fresh.drain?.drainer ?? this.options.role) === this.options.role;
    if (!isSame) this.#decideNow();
  }

  /** A new leader's cache may lack a turn that the last one gave. */
  #listNodes(): void {
    if (this.#nodes !== 'cached') return;
    this.#nodes = 'listing';
    void this.parts.nodes.relist().then(() => {
      this.#nodes = 'fresh';
      this.#decideIn(0);
    });
  }
}
