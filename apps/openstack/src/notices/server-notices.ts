// What a server's state in Nova means for its Node.
import type { Notice } from '@bellwether/core/provider';
import type { Server } from '../sdk/nova.ts';

type Meaning = Omit<Notice, 'id' | 'description'> & { phrase: string };

// Each phrase holds from the first task to the last status, so the mark is written once.
const leaving = (type: string, phrase: string): Meaning[] => [
  { kind: 'termination', type, phrase: `is ${phrase}, or about to be` },
];
const busy = (
  type: string,
  phrase: string,
  more?: Pick<Notice, 'harmless' | 'forGood'>,
): Meaning[] => [
  { kind: 'maintenance', type, phrase: `is being ${phrase}`, underWay: true, ...more },
];

const deleted = leaving('delete', 'deleted');
const poweredOff = leaving('power-off', 'powered off');
const shelved = leaving('shelve', 'shelved');
const rebooted = busy('reboot', 'rebooted');
// It comes back with a new root disk.
const rebuilt = busy('rebuild', 'rebuilt or evacuated', { forGood: true });
const resized = busy('resize', 'resized or cold-migrated');
const liveMigrated = busy('live-migration', 'live-migrated', { harmless: true });
const allClear: Meaning[] = [];

/** The task tells where a server is going, and so counts for more than its status. */
const byTask: [RegExp, Meaning[]][] = [
  [/^(soft-)?deleting$/, deleted],
  [/^powering-off$/, poweredOff],
  [/^shelving/, shelved],
  // The status reads SHUTOFF, SHELVED or SOFT_DELETED until the server is back.
  [/^(powering-on|unshelving|spawning|restoring)$/, allClear],
  [/^reboot/, rebooted],
  [/^rebuild/, rebuilt],
  [/^resize/, resized],
  [/^migrating$/, liveMigrated],
];

const byStatus: [RegExp, Meaning[]][] = [
  [/^(SOFT_)?DELETED$/, deleted],
  [/^SHUTOFF$/, poweredOff],
  [/^SHELVED(_OFFLOADED)?$/, shelved],
  [/^(HARD_)?REBOOT$/, rebooted],
  [/^REBUILD$/, rebuilt],
  [/^(VERIFY_|REVERT_)?RESIZE$/, resized],
  [/^MIGRATING$/, liveMigrated],
  [/^(ACTIVE|BUILD|PASSWORD|PAUSED|SUSPENDED|RESCUE)$/, allClear],
];

const lookUp = (table: [RegExp, Meaning[]][], state = '') =>
  table.find(([pattern]) => pattern.test(state))?.[1];

export type ServerState = Pick<Server, 'id' | 'status'> &
  Partial<Pick<Server, 'task' | 'powerState' | 'updatedAt'>>;

export const isDeleted = ({ status, task }: ServerState): boolean =>
  status.endsWith('DELETED') && task !== 'restoring';

/**
 * Undefined for a state that says nothing: UNKNOWN while a host or a cell is down, and ERROR, in
 * which a delete that fails ends, maybe with the guest already gone.
 */
export function noticesOf({ id, status, task }: ServerState): Notice[] | undefined {
  const meanings = lookUp(byTask, task) ?? lookUp(byStatus, status);
  // A task that failed may stay on the server.
  if (status === 'ERROR' && meanings === allClear) return undefined;
  return meanings?.map(({ phrase, ...notice }) => ({
    ...notice,
    id: `${notice.type}-${id}`,
    description: `Server ${id} ${phrase}.`,
  }));
}
