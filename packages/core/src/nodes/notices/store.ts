import { isDeepStrictEqual } from 'node:util';
import type { Notice, NoticeKind, Source } from '../../provider/notice.ts';

/** What is known of one machine. */
export interface Outlook {
  notices: readonly Notice[];
  /** The kinds on which every source has answered, so that having no notice means all clear. */
  answered: ReadonlySet<NoticeKind>;
}

interface Answer {
  notices: readonly Notice[];
  isPartial: boolean;
}

/** Each source's last answer about each node. A source that fails leaves its answer standing. */
export class NoticeStore {
  readonly #answers = new Map<string, Map<string, Answer>>();

  constructor(private readonly sources: readonly Source[]) {}

  /** True if the answer is news. A partial one adds to the last, and is no all-clear. */
  post(nodeName: string, source: Source, notices: readonly Notice[], isPartial = false): boolean {
    const answers = this.#answers.get(nodeName) ?? new Map<string, Answer>();
    const last = answers.get(source.name);
    const kept = last?.notices.filter(({ id }) => isPartial && notices.every((n) => n.id !== id));
    const answer = { notices: [...notices, ...(kept ?? [])], isPartial };
    if (isDeepStrictEqual(last, answer)) return false;
    this.#answers.set(nodeName, answers.set(source.name, answer));
    return true;
  }

  forget(nodeName: string): void {
    this.#answers.delete(nodeName);
  }

  /** The source that gives this notice, if it still stands. */
  sourceOf(nodeName: string, notice: Notice): Source | undefined {
    const answers = this.#answers.get(nodeName);
    return this.sources.find(({ name }) =>
      answers?.get(name)?.notices.some((standing) => isDeepStrictEqual(standing, notice)),
    );
  }

  outlook(nodeName: string): Outlook {
    const answers = this.#answers.get(nodeName);
    const answered = new Set(this.sources.flatMap(({ kinds }) => kinds));
    for (const { name, kinds } of this.sources) {
      if (answers?.get(name)?.isPartial !== false) for (const kind of kinds) answered.delete(kind);
    }
    return {
      notices: this.sources.flatMap(({ name }) => answers?.get(name)?.notices ?? []),
      answered,
    };
  }
}
