// Which drains wait for a turn, and for how long at most.
import { timestamp } from '../../util/text.ts';
import { shownDrain, type DrainState } from '../drain/conditions.ts';
import type { Node } from '../node.ts';
import type { NoticeRecord } from '../notices/record.ts';

const forcedBeforeDeadlineMs = 120_000;
const maxWaitMs = 30 * 60_000;

/** A termination, or maintenance under way, never waits. */
export const takesTurns = ({ waitsForTurn, action, kind, underWay, harmless }: NoticeRecord) =>
  waitsForTurn === true && action === 'drain' && kind !== 'termination' && !underWay && !harmless;

/** When the node drains without a turn, coordinator or not. */
export function forcedAt({ deadline, since }: NoticeRecord): number {
  return deadline === undefined ? since + maxWaitMs : deadline - forcedBeforeDeadlineMs;
}

/** A drain that has begun goes on after its turn has ended. */
export function hasDrainBegun(node: Node): boolean {
  const reason = shownDrain(node)?.reason;
  return reason !== undefined && reason !== 'WaitingForTurn' && reason !== 'NoticeWithdrawn';
}

export function waitingState(notices: readonly NoticeRecord[]): DrainState {
  const at = timestamp(Math.min(...notices.map(forcedAt)));
  return {
    reason: 'WaitingForTurn',
    message: `Waiting for a turn from the coordinator. Without one, the drain starts at ${at}.`,
  };
}
