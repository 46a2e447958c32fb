import {
  absent,
  camelCase,
  changing,
  degraded,
  listSome,
  summarizeFindings,
  type Batch,
  type Finding,
} from '@bellwether/core/provider';
import { RefusedError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import type { AzureProbeContext, AzureProbe, Session } from '../sdk/arm.ts';
import { getMachine, listMachines, type Machine } from '../sdk/compute.ts';
import { provisioningFinding } from './provisioning.ts';

/** Up to this many are read one by one, which costs less than a list of the subscription. */
const FEW = 5;

const HALTED = new Set(['Stopping', 'Stopped', 'Deallocating', 'Deallocated', 'Hibernated']);

export const virtualMachines: AzureProbe<'virtualMachines'> = {
  subject: ({ names }) => `virtual machines ${listSome(names)}`,
  async run(section, context) {
    const names = [...new Map(section.names.map((name) => [name.toLowerCase(), name])).values()];
    const found = await findMachines(context, names);
    const findings = names.map((name) => [name, machineFinding(found.get(name), context)] as const);
    return summarizeFindings('virtual machines', new Map(findings));
  },
};

async function findMachines(context: AzureProbeContext, names: string[]) {
  const listed = names.length > FEW ? await findInList(context, names) : undefined;
  const found = new Map(listed);
  // A list lags, and silently leaves out what the caller may not read, so the missing are asked for
  // by name. Once a few have proved absent, the list is believed about the rest.
  let absentees = 0;
  for (const name of names.filter((name) => !found.has(name))) {
    const machine = await getMachine(context, name);
    if (machine) found.set(name, machine);
    else if (listed && ++absentees === FEW) break;
  }
  return found;
}

/** One list of the subscription answers every check that asks at the same time. IDs are in lower case. */
const machineList: Batch<AzureSpec, Session, Machine> = {
  maxIds: Infinity,
  async fetch(ids, account) {
    const unseen = new Set(ids);
    const listed = new Map<string, Machine>();
    for await (const machine of listMachines(account)) {
      const id = machine.id.toLowerCase();
      listed.set(id, machine);
      unseen.delete(id);
      if (unseen.size === 0) break;
    }
    return listed;
  },
};

async function findInList(context: AzureProbeContext, names: string[]) {
  const { subscriptionId, resourceGroup } = context.spec;
  const prefix = `/subscriptions/${subscriptionId}/resourceGroups/${resourceGroup}/providers/Microsoft.Compute/virtualMachines/`;
  const idOf = (name: string) => (prefix + name).toLowerCase();
  const listed = await context.together(machineList, names.map(idOf)).catch((error: unknown) => {
    // A role on the resource group alone is enough to ask by name.
    if (error instanceof RefusedError && error.refusal.status === 403) return undefined;
    throw error;
  });
  if (!listed) return undefined;
  const found = new Map<string, Machine>();
  for (const name of names) {
    const machine = listed.get(idOf(name));
    if (machine) found.set(name, machine);
  }
  return found;
}

export function machineFinding(
  machine: Omit<Machine, 'id'> | undefined,
  context: { hasBeenReady: boolean },
): Finding {
  if (!machine) return absent('VirtualMachine', 'not found', context);

  const { provisioningState, powerState } = machine;
  const provisioning = provisioningFinding('VirtualMachine', provisioningState, (state) => state);
  if (provisioning.outcome === 'pending' || provisioning.outcome === 'degraded')
    return provisioning;

  const power = camelCase(powerState);
  if (power === 'Running') return provisioning;
  const reason = `VirtualMachinePowerState${power}`;
  // A VM that is being shut down reads Updating, but that is no update to ride out.
  return HALTED.has(power)
    ? degraded(reason, power.toLowerCase(), { advice: 'Start them, or take them off the check.' })
    : changing(reason, `in power state ${power}`, { advice: 'Wait for them to start.' });
}
