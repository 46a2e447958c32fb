// What a machine's provisioning and power states mean.
import {
  absent,
  camelCase,
  changing,
  degraded,
  type Finding,
  type MemberState,
} from '@bellwether/core/provider';
import type { Machine } from '../sdk/compute.ts';
import { provisioningFinding } from './provisioning.ts';
import { memberState } from './selection.ts';

const HALTING = new Set(['Stopping', 'Deallocating']);
const HALTED = new Set([...HALTING, 'Stopped', 'Deallocated', 'Hibernated']);

/** For a machine that the check names, and so expects to stay. */
export function machineFinding(
  machine: Pick<Machine, 'provisioningState' | 'powerState'> | undefined,
  context: { hasBeenReady: boolean },
): Finding {
  if (!machine) return absent('VirtualMachine', 'not found', context);

  const { provisioningState, powerState } = machine;
  const provisioning = provisioningFinding('VirtualMachine', provisioningState, (state) => state);
  if (provisioning.outcome === 'pending' || provisioning.outcome === 'degraded')
    return provisioning;

  const power = camelCase(powerState);
  if (power === 'Running') return provisioning;
  // A VM that is being shut down reads Updating, but that is no update to ride out.
  return HALTED.has(power)
    ? halted(power)
    : changing(`VirtualMachinePowerState${power}`, `in power state ${power}`, {
        advice: 'Wait for them to start.',
      });
}

/** For one of a selection or a scale set, where machines come and go. */
export function machineState(machine: Machine | undefined): MemberState {
  if (!machine) return 'leaving';
  const provisioning = memberState('VirtualMachine', machine);
  if (typeof provisioning === 'string' || provisioning.outcome !== 'ready') return provisioning;

  const power = camelCase(machine.powerState);
  if (power === 'Running') return provisioning;
  if (HALTING.has(power)) return 'leaving';
  return HALTED.has(power) ? halted(power) : 'starting';
}

const halted = (power: string) =>
  degraded(`VirtualMachinePowerState${power}`, power.toLowerCase(), {
    advice: 'Start them, or take them off the check.',
  });
