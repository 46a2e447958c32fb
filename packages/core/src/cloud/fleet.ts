import type { Cluster } from '../provider/coordinator.ts';
import type { FleetAnswer, Notice, Source } from '../provider/notice.ts';
import type { Backoff } from '../util/backoff.ts';
import type { Context } from '../util/context.ts';
import { childController } from '../util/timeout.ts';

/** A cloud's reads lag behind its events, so for this long a read that shows nothing disproves none. */
const consistentAfterMs = 60_000;
/** As a rule the lag is far shorter, so a hint this young is asked about again without the interval. */
const youngForMs = 3000;
const keepWithoutNodeMs = 3_600_000;

/** Someone's word that something has happened to a machine. It only makes the cloud be asked. */
export interface Hint {
  id: string;
  /** When it happened, in epoch milliseconds. */
  at: number;
  /** For what the cloud confirms by something other than a notice. */
  isConfirmed?: () => boolean;
}

export interface Question<Told extends Hint = Hint> {
  /** The machines that have a hint, or a Node with a notice of this source. */
  ids: readonly string[];
  hints: readonly Told[];
  /** Those whose Node has come since the last poll began. */
  registered: ReadonlySet<string>;
  noticesOf: (id: string) => readonly Notice[];
  /** Takes what a slow question finds out after the poll has answered. */
  tellLater: (more: FleetAnswer) => void;
}

export interface FleetOptions<Told extends Hint> {
  source: Source;
  /** Of a machine that is left out, nothing is known. */
  read: (question: Question<Told>, signal: AbortSignal) => Promise<FleetAnswer>;
  /** It answers for every machine, and not just for `ids`. So any new Node is worth an early poll. */
  coversAll?: boolean;
  /** Only messages tell of its notices, so they are kept for a Node that is deleted and registers again. */
  remembers?: boolean;
  backoff?: Backoff;
}

/** Keeps one source's notices in line with its cloud. Each has its own, so one that fails harms no other. */
export class Fleet<Told extends Hint = Hint> {
  readonly #posted = new Map<string, { notices: readonly Notice[]; at: number }>();
  /** Each until the cloud has confirmed or disproved it. */
  readonly #hints = new Set<Told>();
  readonly #wanted = new Set<string>();
  #registered: Set<string>;
  #pollEarly;

  constructor(
    private readonly options: FleetOptions<Told>,
    private readonly cluster: Cluster,
    private readonly context: Context,
  ) {
    this.#pollEarly = childController(context.signal);
    this.#registered = new Set(cluster.machines().map(({ id }) => id));
    cluster.onChange((id, hasRegistered) => {
      if (hasRegistered) this.#onRegistered(id);
    });
  }

  run(onAnswer: (answer: FleetAnswer) => void = () => undefined): Promise<void> {
    const { source, coversAll, backoff } = this.options;
    const polled = {
      name: source.name,
      intervalMs: source.intervalMs,
      timeoutMs: source.timeoutMs,
      // With nothing to ask about it makes no call, which shows nothing.
      isAuxiliary: !coversAll,
      backoff,
      pollEarly: () => this.#pollEarly.signal,
      poll: (signal: AbortSignal) => this.#poll(signal),
    };
    return this.cluster.poll(polled, onAnswer);
  }

  pollSoon(): void {
    this.#pollEarly.abort();
  }

  /** Has the cloud asked once, unless the machine is asked about at every poll anyway. */
  ask(id: string): void {
    if (this.#posted.get(id)?.notices.length && this.cluster.machine(id)) return;
    this.#wanted.add(id);
    this.pollSoon();
  }

  /** Has the cloud asked until it is sure. The result tells when that is so, and the Node has its answer. */
  confirm(hint: Told): () => boolean {
    this.#hints.add(hint);
    this.pollSoon();
    return () => !this.#hints.has(hint) && this.#isOnNode(hint.id);
  }

  /** Posts a notice without asking. The result tells when it is on the Node, if there is one. */
  add(id: string, notice: Notice): () => boolean {
    this.#post(id, [...this.#noticesOf(id).filter((other) => other.id !== notice.id), notice]);
    return () => this.#isOnNode(id);
  }

  /** Its machine may have started or stopped meanwhile, so the cloud is asked again. */
  #onRegistered(id: string): void {
    const { source, coversAll, remembers } = this.options;
    const had = this.#posted.get(id)?.notices ?? [];
    const ahead = had.filter(({ deadline = 0 }) => deadline > this.context.clock.now());
    if (!remembers) this.#posted.delete(id);
    else if (ahead.length > 0) this.cluster.post(source, id, ahead);
    this.#registered.add(id);
    if (had.length > 0) this.#wanted.add(id);
    if (had.length > 0 || coversAll) this.pollSoon();
  }

  async #poll(signal: AbortSignal): Promise<FleetAnswer> {
    const { clock, signal: leading } = this.context;
    this.#pollEarly.release();
    this.#pollEarly = childController(leading);
    const askedAt = clock.now();
    const [hints, wanted, registered] = [[...this.#hints], [...this.#wanted], this.#registered];
    this.#registered = new Set();
    const question = {
      ids: [...new Set([...this.#withNotices(), ...wanted, ...hints.map(({ id }) => id)])],
      hints,
      registered,
      noticesOf: (id: string) => this.#noticesOf(id),
      tellLater: (more: FleetAnswer) => this.#share(more),
    };
    const answer = await this.options.read(question, signal);
    signal.throwIfAborted();
    this.#share(answer);

    for (const id of wanted) if (!this.#registered.has(id)) this.#wanted.delete(id);
    for (const hint of hints.filter(({ id }) => !this.#registered.has(id))) {
      const isConfirmed = hint.isConfirmed?.() ?? Boolean(answer.get(hint.id)?.length);
      if (isConfirmed || askedAt >= hint.at + consistentAfterMs) this.#hints.delete(hint);
      else if (askedAt < hint.at + youngForMs) this.pollSoon();
    }
    return answer;
  }

  #share(answer: FleetAnswer): void {
    for (const [id, notices] of answer) {
      // The cloud was asked before this Node registered.
      if (this.#registered.has(id)) this.pollSoon();
      else if (notices) this.#post(id, notices);
      else this.cluster.post(this.options.source, id, undefined);
    }
  }

  /** It also forgets what is over. */
  #withNotices(): string[] {
    const { name } = this.options.source;
    const machines = this.cluster.machines();
    const marked = machines.filter(({ notices }) => notices.some(({ source }) => source === name));
    const ids = new Set(marked.map(({ id }) => id));
    for (const [id, { notices, at }] of this.#posted) {
      if (notices.length > 0 && this.cluster.machine(id)) ids.add(id);
      const isOver = notices.length === 0 || this.context.clock.elapsed() - at > keepWithoutNodeMs;
      if (isOver && !ids.has(id)) this.#posted.delete(id);
    }
    for (const hint of this.#hints) {
      const isOld = this.context.clock.now() - hint.at > keepWithoutNodeMs;
      if (isOld && !this.cluster.machine(hint.id)) this.#hints.delete(hint);
    }
    return [...ids];
  }

  #post(id: string, notices: readonly Notice[]): void {
    this.#posted.set(id, { notices, at: this.context.clock.elapsed() });
    this.cluster.post(this.options.source, id, notices);
  }

  /** A message can't be read twice, so after a restart the Node is the record. */
  #noticesOf(id: string): readonly Notice[] {
    return this.#posted.get(id)?.notices ?? this.#onNode(id);
  }

  #onNode(id: string): Notice[] {
    return (this.cluster.machine(id)?.notices ?? [])
      .filter(({ source }) => source === this.options.source.name)
      .map(({ kind, id, type, description, deadline, underWay, forGood }) => ({
        kind,
        id,
        type,
        description,
        deadline,
        underWay,
        forGood,
      }));
  }

  #isOnNode(id: string): boolean {
    if (!this.cluster.machine(id)) return true;
    const stored = this.#onNode(id);
    return this.#noticesOf(id).every((notice) => stored.some((other) => other.id === notice.id));
  }
}
