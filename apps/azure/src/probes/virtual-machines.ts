import { listSome, summarizeMembers, summarizeNamed } from '@bellwether/core/provider';
import type { AzureProbe, AzureProbeContext } from '../sdk/arm.ts';
import {
  allMachines,
  FEW_MACHINES,
  getMachine,
  machineId,
  statusesInGroup,
  statusesInSubscription,
  type Machine,
} from '../sdk/compute.ts';
import { machineFinding, machineState } from './machine-state.ts';
import { confirmingLoss, groupAbsent, select, withTags } from './selection.ts';

const resource = 'VirtualMachine';

export const virtualMachines: AzureProbe<'virtualMachines'> = {
  subject: ({ names = [], tags }) =>
    tags ? withTags('virtual machines', tags) : `virtual machines ${listSome(names)}`,
  async run(section, context) {
    const { names: given = [], tags, minReady } = section;
    if (tags) {
      const plural = virtualMachines.subject(section);
      return confirmingLoss(context, async (attempt) => {
        const all = await allMachines(attempt);
        if (!all) return groupAbsent(resource, attempt);
        const names = select(all, tags, plural).map(({ name }) => name);
        const found = await findMachines(context, names, Infinity);
        const states = new Map(names.map((name) => [name, machineState(found.get(name))]));
        return summarizeMembers({ resource, plural, states, minReady }, context);
      });
    }

    const names = [...new Map(given.map((name) => [name.toLowerCase(), name])).values()];
    const mayBeAbsent = Math.max(0, names.length - (minReady ?? names.length));
    const found = await findMachines(context, names, mayBeAbsent + FEW_MACHINES);
    const states = new Map(names.map((name) => [name, machineFinding(found.get(name), context)]));
    const plural = 'virtual machines';
    const isStarting = (name: string) => machineState(found.get(name)) === 'starting';
    return summarizeNamed({ resource, plural, states, minReady, isStarting }, context);
  },
};

/**
 * A list lags, and silently leaves out what the caller may not read, so the missing are asked for
 * by name. Once `enoughAbsent` have proved absent the verdict is settled, and the list is believed.
 */
async function findMachines(context: AzureProbeContext, names: string[], enoughAbsent: number) {
  const ids = names.map((name) => machineId(context, name));
  // The subscription's list is long, and spends a bucket that the cluster's own controllers share.
  const inGroup = await statusesInGroup(context, ids);
  const answer = inGroup === 'unlistable' ? await statusesInSubscription(context, ids) : inGroup;
  const listed = typeof answer === 'string' ? undefined : answer;

  const found = new Map<string, Machine | undefined>();
  let absentees = 0;
  for (const name of names) {
    const isSettled = listed && absentees >= enoughAbsent;
    const inList = listed?.get(machineId(context, name));
    const machine = inList ?? (isSettled ? undefined : await getMachine(context, name));
    if (!machine) absentees++;
    found.set(name, machine);
  }
  return found;
}
