// Which program drains a Node. The coordinator does, and the agent is its fallback.
import type { Role } from '../model/drain-record.ts';
import { isDead } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';
import { earliest, firstSafeMoment, lastSafeMoment, missedAt, type Drain } from './drain.ts';
import { stays } from './phase.ts';

/** How long a drainer has to show up. It is less than the margin, so a takeover costs no grace. */
const patienceMs = 3000;
const leastRenewalMs = 5000;

/** The program that has begun the drain, or else is meant to. An agent alone keeps its Node. */
export function drainerOf({ record, notices }: Drain): Role {
  if (record) return record.drainer;
  return notices.every(({ waitsForTurn }) => waitsForTurn) ? 'coordinator' : 'agent';
}

/**
 * When the coordinator next has to show that it is there. An agent can't read its Lease, so it
 * writes that on the Node: only while a pod's time is up, ever more rarely, and more often again as
 * the deadline nears.
 */
export function renewalAt(drain: Drain, left: readonly Pod[]): number {
  const { record, deadline } = drain;
  const toEvict = left.filter((pod) => !pod.stopping && !stays(drain, pod));
  const firstDueAt = earliest(toEvict.map((pod) => lastSafeMoment(drain, pod)));
  if (!record || isDead(drain.node)) return Infinity;
  const dueAt = Math.max(record.since, firstDueAt);
  const { renewedAt = record.since } = record;
  if (renewedAt < dueAt) return dueAt;
  const leftMs = renewedAt < deadline ? deadline - renewedAt : Infinity;
  return renewedAt + Math.max(leastRenewalMs, Math.min(renewedAt - dueAt, leftMs / 4));
}

/**
 * When this program takes the drain from the other. `seenAt` is since when it has known of the
 * notices, so that one that has just started does not take what it has not yet looked at.
 */
export function takeoverAt(drain: Drain, left: readonly Pod[], role: Role, seenAt: number): number {
  const { record, notices, node } = drain;
  const after = (at: number) => Math.max(at, seenAt) + patienceMs;
  if (role === 'coordinator') {
    if (record?.verdict) return Infinity;
    // An agent that only stands in gives way. One that drains alone keeps it, unless it has gone.
    if (notices.every(({ waitsForTurn }) => waitsForTurn)) return -Infinity;
    if (record) return after(isDead(node) && missedAt(drain) === Infinity ? 0 : missedAt(drain));
    if (!notices.some(({ waitsForTurn }) => waitsForTurn)) return Infinity;
  }
  if (record) return after(renewalAt(drain, left));
  return after(drain.needsTurn ? firstSafeMoment(drain, left) : 0);
}
