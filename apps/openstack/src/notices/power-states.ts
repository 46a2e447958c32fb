// Whether a server is off, for `--out-of-service`.
import type { PowerState, PowerStates } from '@bellwether/core/provider';
import type { ServerState } from './server-notices.ts';

const off = /^(SHUTOFF|SHELVED|SHELVED_OFFLOADED|SOFT_DELETED)$/;
/** A paused or suspended server keeps its memory, and goes on writing when it resumes. */
const on = /^(ACTIVE|PAUSED|SUSPENDED|RESCUE|PASSWORD|MIGRATING|(HARD_)?REBOOT)$/;
const starting = /^(powering-on|unshelving|spawning|restoring|reboot.*)$/;
/** Running, paused and suspended. Nova reads SHUTOFF for a guest that was started behind its back. */
const alive = new Set<unknown>([1, 3, 7]);

/** Undefined for a state that proves neither, such as ERROR, or UNKNOWN while a host is down. */
export function powerOf({ status, task, powerState }: ServerState): PowerState | undefined {
  if (on.test(status) || starting.test(task ?? '')) return 'on';
  if (!off.test(status) || task) return undefined;
  // An offloaded server has no host, so its power state is only a memory.
  return alive.has(powerState) && status !== 'SHELVED_OFFLOADED' ? 'on' : 'off';
}

/** A server that is not found may be another project's, and still run. */
export function powerStatesFrom(
  get: (id: string, signal: AbortSignal) => Promise<ServerState | undefined>,
  onFailure: (id: string, error: unknown) => void,
): PowerStates {
  return async (ids, signal) => {
    const states = new Map<string, PowerState>();
    const read = async (id: string) => {
      const server = await get(id, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        // One server in a cell that is down must not hide the others.
        onFailure(id, error);
      });
      const power = server ? powerOf(server) : undefined;
      if (power) states.set(id, power);
    };
    await Promise.all(ids.map(read));
    return states;
  };
}
