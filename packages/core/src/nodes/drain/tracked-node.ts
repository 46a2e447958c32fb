// What a drainer remembers of one Node between two decisions. Losing it loses nothing.
import { hasOwnCordon } from '../model/cordon.ts';
import { shownDrain } from '../model/drain-conditions.ts';
import { drainAnnotation, drainRecordText, type DrainRecord } from '../model/drain-record.ts';
import { hasAnnotation, hasOldTurn, type Node } from '../model/node.ts';
import { noticeKey, type NoticeRecord } from '../model/notice-record.ts';
import { hasTaint, maintenanceTaint } from '../model/taints.ts';
import type { Decision } from '../plan/decide.ts';

/** Whether there may be anything to do or to undo. A quiet Node is not looked at again. */
export const isInvolved = (node: Node, notices: readonly NoticeRecord[]): boolean =>
  notices.some(({ action }) => action !== 'mark') ||
  hasOwnCordon(node) ||
  node.exclusion === 'bellwether' ||
  hasAnnotation(node, drainAnnotation) ||
  hasOldTurn(node) ||
  hasTaint(node, maintenanceTaint) ||
  (shownDrain(node)?.reason ?? 'NoticeWithdrawn') !== 'NoticeWithdrawn';

/** More than are decided while one write is on its way. */
const maxOwnTexts = 100;

export class TrackedNode {
  decision: Decision | undefined;
  /** That of the sources' answers on which the decision rests. */
  answersVersion = 0;
  /** The pods whose annotation has been complained of. */
  readonly warnedOf = new Set<string>();
  #seen = { notices: '', at: 0 };
  #stored: DrainRecord | undefined;
  #storedText: string | undefined;
  /** The records that we have lately wanted stored. */
  #ownTexts: string[] = [];

  constructor(readonly uid: string) {}

  /** Since when the notices have been these. */
  seenAt(notices: readonly NoticeRecord[], now: number): number {
    const keys = notices.map(noticeKey).sort().join();
    if (keys !== this.#seen.notices) this.#seen = { notices: keys, at: now };
    return this.#seen.at;
  }

  /** Our own record is ahead of the stored one, unless another program has written that since. */
  recordOf({ drain: stored }: Node): DrainRecord | undefined {
    const own = this.decision?.record;
    const ownText = own && drainRecordText(own);
    if (ownText && ownText !== this.#ownTexts.at(-1)) {
      this.#ownTexts = [...this.#ownTexts.slice(-maxOwnTexts), ownText];
    }
    if (stored === this.#stored) return own ?? stored;
    const text = stored && drainRecordText(stored);
    const isOthers =
      text !== undefined && text !== this.#storedText && !this.#ownTexts.includes(text);
    [this.#stored, this.#storedText] = [stored, text];
    if (!isOthers)
      this.#ownTexts = this.#ownTexts.slice(Math.max(0, this.#ownTexts.indexOf(text ?? '')));
    return isOthers ? stored : (own ?? stored);
  }
}
