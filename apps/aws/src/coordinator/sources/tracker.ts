import {
  childController,
  messageOf,
  type Cluster,
  type Context,
  type FleetAnswer,
  type Notice,
  type Source,
} from '@bellwether/core/provider';

/** AWS's reads lag behind its events, so for this long a read that shows nothing disproves none. */
const consistentAfterMs = 60_000;
const maxBackoffMs = 120_000;

/** A message's word that something has happened to an instance. */
export interface Hint {
  id: string;
  /** When it happened, in epoch milliseconds. */
  at: number;
  /** For what only a message tells. */
  notice?: Notice | undefined;
}

export interface Question {
  /** The instances that have a notice of this source, or a hint. All have a Node. */
  ids: readonly string[];
  hints: readonly Hint[];
  /** Whether to look for others too. */
  surveys: boolean;
  noticesOf: (id: string) => readonly Notice[];
}

export interface TrackerOptions {
  source: Source;
  /** How often to look at the whole region; Infinity is never. */
  surveyEveryMs: number;
  /** Of an instance that is left out, nothing is known. */
  read: (question: Question, signal: AbortSignal) => Promise<FleetAnswer>;
}

/** Keeps one source's notices in line with AWS. Each has its own, so one that fails harms no other. */
export class Tracker {
  readonly #posted = new Map<string, readonly Notice[]>();
  /** Each until AWS has confirmed or disproved it. */
  readonly #hints = new Map<string, Hint>();
  #pollEarly;
  #surveyedAt = -Infinity;
  #isSurveyWanted = false;

  constructor(
    private readonly options: TrackerOptions,
    private readonly cluster: Cluster,
    private readonly context: Context,
  ) {
    this.#pollEarly = childController(context.signal);
  }

  run(): Promise<void> {
    const { source, surveyEveryMs } = this.options;
    const { name, intervalMs, timeoutMs } = source;
    const polled = {
      name,
      intervalMs,
      timeoutMs,
      // With nothing to ask about it makes no call, which shows nothing.
      isAuxiliary: surveyEveryMs === Infinity,
      backoff: { baseMs: intervalMs, maxMs: Math.max(intervalMs, maxBackoffMs) },
      pollEarly: () => this.#pollEarly.signal,
      poll: (signal: AbortSignal) => this.#poll(signal),
    };
    return this.cluster.poll(polled, () => undefined);
  }

  pollSoon(): void {
    this.#pollEarly.abort();
  }

  /** With the next poll that is an interval after the last survey. */
  surveySoon(): void {
    this.#isSurveyWanted = true;
  }

  /** Has AWS asked. The result tells when the hint is on the Node, or disproved. */
  confirm(hint: Hint): () => boolean {
    const key = `${hint.id} ${hint.at} ${hint.notice?.id ?? ''}`;
    if (!this.#hints.has(key)) this.#hints.set(key, hint);
    this.pollSoon();
    return () => !this.#hints.has(key) && this.#isOnNode(hint.id);
  }

  /** Posts a notice without asking. The result tells when it is on the Node. */
  add(id: string, notice: Notice): () => boolean {
    this.#post(id, [...this.#noticesOf(id).filter((other) => other.id !== notice.id), notice]);
    return () => this.#isOnNode(id);
  }

  async #poll(signal: AbortSignal): Promise<void> {
    const { clock, signal: leading } = this.context;
    this.#pollEarly.release();
    this.#pollEarly = childController(leading);
    const [askedAt, startedAt] = [clock.now(), clock.elapsed()];
    const surveys = this.#isSurveyDue(startedAt);
    const wasSurveyWanted = this.#isSurveyWanted;
    if (surveys) this.#isSurveyWanted = false;
    this.#forgetThoseWithoutNode();
    const hints = [...this.#hints];
    const ids = new Set([...this.#withNotices(), ...hints.map(([, { id }]) => id)]);

    const question = {
      ids: [...ids],
      hints: hints.map(([, hint]) => hint),
      surveys,
      noticesOf: (id: string) => this.#noticesOf(id),
    };
    const ask = async (asked: Question) => {
      const answer = await this.options.read(asked, signal);
      signal.throwIfAborted();
      for (const [id, notices] of answer) {
        if (notices.length > 0 || ids.has(id)) this.#post(id, notices);
      }
      for (const [key, { id, at }] of hints) {
        if (answer.get(id)?.length || askedAt >= at + consistentAfterMs) this.#hints.delete(key);
      }
    };
    try {
      await ask(question);
    } catch (error) {
      this.#isSurveyWanted ||= wasSurveyWanted;
      if (!surveys || signal.aborted) throw error;
      // A list that fails must not keep the instances that we know of from being asked about.
      await ask({ ...question, surveys: false });
      // Where it only makes up for lost messages, its failure does not slow the polls.
      if (this.options.surveyEveryMs === this.options.source.intervalMs) throw error;
      this.context.log.warn(`Cannot look for lost messages: ${messageOf(error)}`);
    }
    if (surveys) this.#surveyedAt = startedAt;
  }

  #isSurveyDue(now: number): boolean {
    const { source, surveyEveryMs } = this.options;
    if (surveyEveryMs === Infinity) return false;
    const everyMs = this.#isSurveyWanted ? source.intervalMs : surveyEveryMs;
    // A timer may fire a little early, which must not cost a whole interval.
    return now - this.#surveyedAt >= everyMs - source.intervalMs / 10;
  }

  #forgetThoseWithoutNode(): void {
    for (const [key, { id }] of this.#hints) if (!this.cluster.machine(id)) this.#hints.delete(key);
    for (const [id, notices] of this.#posted) {
      const isOver = notices.length === 0 && this.#onNode(id).length === 0;
      if (isOver || !this.cluster.machine(id)) this.#posted.delete(id);
    }
  }

  #withNotices(): string[] {
    const { name } = this.options.source;
    const marked = this.cluster
      .machines()
      .filter(({ notices }) => notices.some(({ source }) => source === name));
    return [...marked.map(({ id }) => id), ...this.#posted.keys()];
  }

  #post(id: string, notices: readonly Notice[]): void {
    if (!this.cluster.machine(id)) return;
    this.#posted.set(id, notices);
    this.cluster.post(this.options.source, id, notices);
  }

  /** A message can't be read twice, so after a restart the Node is the record. */
  #noticesOf(id: string): readonly Notice[] {
    return this.#posted.get(id) ?? this.#onNode(id);
  }

  #onNode(id: string): Notice[] {
    return (this.cluster.machine(id)?.notices ?? [])
      .filter(({ source }) => source === this.options.source.name)
      .map(({ kind, id, type, description, deadline }) => ({
        kind,
        id,
        type,
        description,
        deadline,
      }));
  }

  #isOnNode(id: string): boolean {
    const stored = this.#onNode(id);
    return this.#noticesOf(id).every((notice) => stored.some((other) => other.id === notice.id));
  }
}
