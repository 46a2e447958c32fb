import type { Clock } from '../util/clock.ts';
import type { Answers, Asking } from './batches.ts';

/** Probes that start together ask within this. */
const gatherMs = 20;
/** An answer can be large, and is of use only for a tenth of an interval. */
const keepForMs = 60_000;

interface Entry<Value> {
  /** Infinity until the request is sent: whoever joins before then gets a fresh answer. */
  askedAt: number;
  urgent: boolean;
  answers: Promise<Answers<Value>>;
}

/** Asks for each ID by itself, once for all the checks that the answer is fresh enough for. */
export class ReusedAnswers<Value> {
  readonly #entries = new Map<string, Entry<Value>>();

  constructor(private readonly clock: Clock) {}

  async ask(ids: readonly string[], asking: Asking<Value>): Promise<Answers<Value>> {
    const answers = await Promise.all(ids.map((id) => this.#entryFor(id, asking).answers));
    return new Map(answers.flatMap((answer) => [...answer]));
  }

  #entryFor(id: string, asking: Asking<Value>): Entry<Value> {
    const { clock } = this;
    const known = this.#entries.get(id);
    if (known && known.askedAt >= asking.freshSince) {
      known.urgent ||= asking.urgent;
      return known;
    }
    const gathered = new Promise<void>((resolve) => clock.after(gatherMs, resolve));
    const entry: Entry<Value> = {
      askedAt: Infinity,
      urgent: asking.urgent,
      answers: gathered.then(() => {
        entry.askedAt = clock.elapsed();
        return asking.fetch([id], entry);
      }),
    };
    this.#entries.set(id, entry);
    // A failure is kept too, so that trouble costs no more calls than calm.
    const forgetLater = () => this.#forgetLater(id, entry.askedAt);
    entry.answers.then(forgetLater, forgetLater);
    return entry;
  }

  /** A method of its own: a timer made in `#entryFor` would keep a replaced answer alive. */
  #forgetLater(id: string, askedAt: number): void {
    this.clock.after(keepForMs, () => {
      if (this.#entries.get(id)?.askedAt === askedAt) this.#entries.delete(id);
    });
  }
}
