import type { Clock } from '../util/clock.ts';

/** Long enough for the probes of one group, which start together, to meet. */
const gatherMs = 20;
/** A round gathers on while the one before it is out, so that a backlog makes batches larger. */
const maxWaitMs = 400;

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
  answers: Promise<Answers<Value>>;
}

/** Joins the questions that checks ask about the same kind of resource at the same time. */
export class Batcher<Value> {
  #gathering: Round<Value> | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  /** A list tells of more than was asked for, which later probes may use. */
  #surplus: { answers: Answers<Value>; askedAt: number } | undefined;

  constructor(
    private readonly maxIds: number,
    private readonly clock: Clock,
  ) {}

  async ask(ids: readonly string[], asking: Asking<Value>): Promise<Answers<Value>> {
    const surplus = this.#surplus;
    const isKnown =
      surplus && surplus.askedAt >= asking.freshSince && ids.every((id) => surplus.answers.has(id));
    const sources = isKnown
      ? ids.map(() => surplus.answers)
      : await Promise.all(ids.map((id) => this.#join(id, asking).answers));
    return new Map(
      ids.flatMap((id, index) => {
        const value = sources[index]?.get(id);
        return value === undefined ? [] : [[id, value] as const];
      }),
    );
  }

  #join(id: string, asking: Asking<Value>): Round<Value> {
    const open = this.#gathering;
    const hasRoom = open && (open.ids.size < this.maxIds || open.ids.has(id));
    const round = hasRoom ? open : (this.#gathering = this.#startRound(asking));
    round.ids.add(id);
    round.urgent ||= asking.urgent;
    return round;
  }

  #startRound(asking: Asking<Value>): Round<Value> {
    const earlier = this.#latest;
    const gathered = new Promise<void>((resolve) => {
      const stopWaiting = this.clock.after(maxWaitMs, resolve);
      const close = () => {
        stopWaiting();
        resolve();
      };
      this.clock.after(gatherMs, () => {
        if (round.ids.size >= this.maxIds) close();
        else earlier.then(close, close);
      });
    });
    const round: Round<Value> = {
      ids: new Set(),
      urgent: false,
      answers: gathered.then(async () => {
        if (this.#gathering === round) this.#gathering = undefined;
        const askedAt = this.clock.elapsed();
        const answers = await asking.fetch([...round.ids], round);
        if (answers.size > round.ids.size) this.#surplus = { answers, askedAt };
        return answers;
      }),
    };
    this.#latest = round.answers;
    return round;
  }
}
