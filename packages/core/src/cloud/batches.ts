import type { Clock } from '../util/clock.ts';

/** Long enough for the probes of one group, which start together, to meet. */
const gatherMs = 20;
/** In a backlog a round gathers on, so that it makes batches larger and not more. */
const maxWaitMs = 400;
/** Most of an account's workers, so that a long backlog is not slowed down. */
const idsWorthACall = 30;
/** Smaller batches of one kind take at most this much of the account's calls. */
const shareOfRate = 0.25;
/** An answer can be large, and is of use only for a tenth of an interval. */
const keepForMs = 60_000;

export type Answers<Value> = ReadonlyMap<string, Value>;

export interface Asking<Value> {
  /** Asks the cloud. Of those who ask together, the first one's is used. */
  fetch(ids: readonly string[], how: { urgent: boolean }): Promise<Answers<Value>>;
  urgent: boolean;
  /** An answer that was asked for since this time, on the clock's `elapsed`, is fresh enough. */
  freshSince: number;
}

interface Round<Value> {
  ids: Set<string>;
  urgent: boolean;
  /** Infinity until the request is sent: whoever joins before then gets a fresh answer. */
  askedAt: number;
  answers: Promise<Answers<Value>>;
}

/**
 * Joins the questions that checks ask about the same kind of resource at the same time. An answer
 * serves every later check that it is fresh enough for. So does a failure, so that trouble costs no
 * more calls than calm.
 */
export class Batcher<Value> {
  /** The newest round that tells of each ID. */
  readonly #rounds = new Map<string, Round<Value>>();
  #gathering: Round<Value> | undefined;
  #lastSent = { askedAt: -Infinity, urgent: false, isOut: false };

  constructor(
    private readonly maxIds: number,
    private readonly callsPerSecond: number,
    private readonly clock: Clock,
  ) {}

  async ask(ids: readonly string[], asking: Asking<Value>): Promise<Answers<Value>> {
    const sources = await Promise.all(ids.map((id) => this.#roundFor(id, asking).answers));
    return new Map(
      ids.flatMap((id, index) => {
        const value = sources[index]?.get(id);
        return value === undefined ? [] : [[id, value] as const];
      }),
    );
  }

  #roundFor(id: string, asking: Asking<Value>): Round<Value> {
    let round = this.#rounds.get(id);
    if (!round || round.askedAt < asking.freshSince) {
      const open = this.#gathering;
      round = open && open.ids.size < this.maxIds ? open : this.#startRound(asking);
      round.ids.add(id);
      this.#rounds.set(id, round);
    }
    round.urgent ||= asking.urgent;
    return round;
  }

  #startRound(asking: Asking<Value>): Round<Value> {
    const { clock } = this;
    const until = clock.elapsed() + maxWaitMs;
    const gathered = new Promise<void>((resolve) => {
      const look = () => {
        if (this.#isDue(round) || clock.elapsed() >= until) resolve();
        else clock.after(gatherMs, look);
      };
      clock.after(gatherMs, look);
    });
    const answers = gathered.then(() => this.#send(round, asking));
    const round: Round<Value> = { ids: new Set(), urgent: false, askedAt: Infinity, answers };
    return (this.#gathering = round);
  }

  #isDue({ ids, urgent }: Round<Value>): boolean {
    const last = this.#lastSent;
    if (ids.size >= this.maxIds) return true;
    if (last.isOut) return false;
    // One new check goes ahead of routine work. Many of them are a backlog too.
    if (ids.size >= idsWorthACall || (urgent && !last.urgent)) return true;
    return this.clock.elapsed() - last.askedAt >= 1000 / (shareOfRate * this.callsPerSecond);
  }

  async #send(round: Round<Value>, asking: Asking<Value>): Promise<Answers<Value>> {
    if (this.#gathering === round) this.#gathering = undefined;
    round.askedAt = this.clock.elapsed();
    const sent = { askedAt: round.askedAt, urgent: round.urgent, isOut: true };
    this.#lastSent = sent;
    try {
      const answers = await asking.fetch([...round.ids], round);
      // A list tells of more than was asked for.
      for (const id of answers.keys()) {
        if ((this.#rounds.get(id)?.askedAt ?? -Infinity) >= round.askedAt) continue;
        round.ids.add(id);
        this.#rounds.set(id, round);
      }
      return answers;
    } finally {
      sent.isOut = false;
      this.#forgetLater(round.ids, round.askedAt);
    }
  }

  /** A method of its own: a timer made beside the round would keep a replaced answer alive. */
  #forgetLater(ids: ReadonlySet<string>, askedAt: number): void {
    this.clock.after(keepForMs, () => {
      for (const id of ids) if (this.#rounds.get(id)?.askedAt === askedAt) this.#rounds.delete(id);
    });
  }
}
