import { isDeepStrictEqual } from 'node:util';
import type { Notice, NoticeKind, Source } from '../../provider/notice.ts';
import type { Clock } from '../../util/clock.ts';

/** A deadline that differs by less than this is the same one, told less than exactly. */
const jitterMs = 5000;
/** The most that a deadline can drift from one answer to the next. More is a new date. */
const maxDriftMs = 60_000;

export interface FoundNotice extends Notice {
  source: string;
  owner: string;
  /** When this process first saw it. */
  since: number;
}

/** What this program's sources have said of one machine. */
export interface SourceAnswers {
  found: readonly FoundNotice[];
  /** By owner, the kinds on which all its sources have answered, so that no notice means all clear. */
  answered: ReadonlyMap<string, ReadonlySet<NoticeKind>>;
  /** The kinds whose mark this program may withdraw even if no notice on the Node stands for it. */
  adopted: ReadonlySet<NoticeKind>;
  /** A cloud's agent takes up drills. */
  isAgent: boolean;
  /** Grows with each change in the answers. */
  version: number;
}

interface Answer {
  found: readonly FoundNotice[];
  isPartial: boolean;
  /** The notices as the source last gave them, and when. */
  given: readonly Notice[];
  at: number;
}

interface Entry {
  bySource: Map<string, Answer>;
  kindsFound: NoticeKind[];
  version: number;
}

/** The name must be fit for an annotation's key. */
export const noticeOwnerOf = ({ name, owner = name }: Source) =>
  (owner.slice(0, 63).match(/[A-Za-z0-9]+/g) ?? ['source']).join('-');

/** Each source's last answer about each node. A source that fails leaves its answer standing. */
export class NoticeStore {
  readonly #entries = new Map<string, Entry>();
  #version = 0;

  constructor(
    private readonly sources: readonly Source[],
    private readonly options: { adoptsMarks: boolean; clock: Clock },
  ) {}

  /** True if the answer is new. A partial one adds to the last, and is no all-clear. */
  post(nodeName: string, source: Source, given: readonly Notice[], isPartial = false): boolean {
    const at = this.options.clock.now();
    const entry: Entry = this.#entries.get(nodeName) ?? {
      bySource: new Map(),
      kindsFound: [],
      version: 0,
    };
    const last = entry.bySource.get(source.name);
    const found = given.map((notice): FoundNotice => {
      const known = last?.found.find(({ id }) => id === notice.id);
      const lastGiven = last?.given.find(({ id }) => id === notice.id)?.deadline;
      const deadline = steadyDeadline(known?.deadline, {
        given: notice.deadline,
        lastGiven,
        elapsedMs: at - (last?.at ?? at),
      });
      const since = known?.since ?? at;
      return { ...notice, deadline, source: source.name, owner: noticeOwnerOf(source), since };
    });
    if (isPartial) {
      found.push(...(last?.found.filter(({ id }) => given.every((n) => n.id !== id)) ?? []));
    }
    entry.bySource.set(source.name, { found, isPartial, given, at });
    this.#entries.set(nodeName, entry);
    if (last?.isPartial === isPartial && isDeepStrictEqual(last.found, found)) return false;
    entry.kindsFound = [...new Set([...entry.kindsFound, ...found.map(({ kind }) => kind)])];
    entry.version = ++this.#version;
    return true;
  }

  has(nodeName: string): boolean {
    return this.#entries.has(nodeName);
  }

  forget(nodeName: string): void {
    this.#entries.delete(nodeName);
  }

  /** The source that gives this notice, and the notice as it gave it, if it still stands. */
  sourceOf(nodeName: string, { owner, id }: { owner: string; id: string }) {
    const given = this.answers(nodeName).found.find((one) => one.owner === owner && one.id === id);
    const source = this.sources.find(({ name }) => name === given?.source);
    return source && given && { source, given };
  }

  answers(nodeName: string): SourceAnswers {
    const { bySource, kindsFound = [], version = 0 } = this.#entries.get(nodeName) ?? {};
    const answeredBy = (sources: readonly Source[]) => {
      const silent = sources.filter(({ name }) => bySource?.get(name)?.isPartial !== false);
      const isOpen = (kind: NoticeKind) => silent.some(({ kinds }) => kinds.includes(kind));
      return sources.flatMap(({ kinds }) => kinds).filter((kind) => !isOpen(kind));
    };
    const sourcesOf = (owner: string) => this.sources.filter((one) => noticeOwnerOf(one) === owner);
    const owners = [...new Set(this.sources.map(noticeOwnerOf))];
    const mayAdopt = (kind: NoticeKind) => this.options.adoptsMarks || kindsFound.includes(kind);
    return {
      found: this.sources.flatMap(({ name }) => bySource?.get(name)?.found ?? []),
      answered: new Map(owners.map((owner) => [owner, new Set(answeredBy(sourcesOf(owner)))])),
      adopted: new Set(answeredBy(this.sources).filter(mayAdopt)),
      isAgent: this.options.adoptsMarks,
      version,
    };
  }
}

/** A service that counts its deadline from each request would never let it come, so the first one holds. */
function steadyDeadline(
  known: number | undefined,
  poll: { given: number | undefined; lastGiven: number | undefined; elapsedMs: number },
): number | undefined {
  const { given, lastGiven = known, elapsedMs } = poll;
  if (known === undefined || given === undefined || lastGiven === undefined) return given;
  const isBroughtForward = given < known - jitterMs;
  const isPostponed = given - lastGiven > Math.min(elapsedMs, maxDriftMs) + jitterMs;
  return isBroughtForward || isPostponed ? given : known;
}
