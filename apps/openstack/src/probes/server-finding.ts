import {
  absent,
  camelCase,
  changing,
  degraded,
  pending,
  ready,
  type Finding,
  type MemberState,
} from '@bellwether/core/provider';
import type { CheckedServer as Server } from '../sdk/nova.ts';

type Row = [outcome: typeof pending, advice: string];

const underWay: Row = [pending, 'Wait for it to finish.'];
const updating: Row = [changing, 'Wait for it to finish.'];
const halted: Row = [degraded, 'Start it again, or take it out of the check.'];
const askOperator = "Ask the cloud's operator about its host.";

const byStatus: Partial<Record<string, Row>> = {
  BUILD: underWay,
  REBOOT: updating,
  HARD_REBOOT: updating,
  MIGRATING: updating,
  PASSWORD: updating,
  REBUILD: updating,
  RESIZE: updating,
  REVERT_RESIZE: updating,
  VERIFY_RESIZE: [changing, 'Confirm or revert the resize.'],
  SHUTOFF: halted,
  PAUSED: halted,
  SUSPENDED: halted,
  SHELVED: halted,
  SHELVED_OFFLOADED: halted,
  RESCUE: [degraded, 'Take it out of rescue mode.'],
  ERROR: [degraded, 'Repair or replace it.'],
  UNKNOWN: [degraded, askOperator],
};

/** The tasks that take a server away while its status still reads ACTIVE. */
const leaving = /^(deleting|soft-deleting|powering-off|shelving)/;

/** The message is the state alone, for `summarizeFindings`. */
export function verdictOn(server: Server | undefined, context: { hasBeenReady: boolean }): Finding {
  if (!server || server.status.endsWith('DELETED')) return absent('Server', 'not found', context);
  const { status, fault, hostStatus } = server;
  const task = leaving.exec(server.task ?? '')?.[0];
  if (task) {
    const advice = 'Replace it, or take it out of the check.';
    return degraded(`Server${camelCase(task)}`, task, { advice });
  }
  const [outcome, advice] = byStatus[status.toUpperCase()] ?? underWay;
  // A dead host's servers keep their last status. MAINTENANCE only means that it takes no new ones.
  if (outcome !== degraded && (hostStatus === 'DOWN' || hostStatus === 'UNKNOWN')) {
    const state = `on a host that is ${hostStatus}`;
    return degraded(`ServerHost${camelCase(hostStatus)}`, state, { advice: askOperator });
  }
  if (status === 'ACTIVE') return ready(status);
  return outcome(`ServerStatus${camelCase(status)}`, status.slice(0, 64), { advice, said: fault });
}

const isDeleting = ({ status, task = '' }: Server) =>
  status.endsWith('DELETED') || task.endsWith('deleting');

/** A stopped or shelved server keeps its status until it runs again. */
export const isStarting = (server: Server): boolean =>
  !isDeleting(server) &&
  (server.status === 'BUILD' || /^(powering-on|unshelving|spawning)$/.test(server.task ?? ''));

/** For a server that a selector matches, where scaling is no fault. */
export function memberStateOf(server: Server, context: { hasBeenReady: boolean }): MemberState {
  if (isDeleting(server)) return 'leaving';
  return isStarting(server) ? 'starting' : verdictOn(server, context);
}
