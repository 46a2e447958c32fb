import {
  listSome,
  sharedQuery,
  summarizeMembers,
  summarizeNamed,
  type Batch,
} from '@bellwether/core/provider';
import { isUnlistable, ListTooLongError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import {
  unlessAbsent,
  type AzureAccount,
  type AzureProbe,
  type AzureProbeContext,
  type Session,
} from '../sdk/arm.ts';
import {
  allMachines,
  getMachine,
  listGroupStatuses,
  machineId,
  subscriptionStatusPages,
  type Machine,
} from '../sdk/compute.ts';
import { machineFinding, machineState } from './machine-state.ts';
import { confirmingLoss, groupAbsent, select, withTags } from './selection.ts';

/** Up to this many are read one by one, which costs less than a list. */
const FEW = 5;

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
    const found = await findMachines(context, names, mayBeAbsent + FEW);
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
  const found = new Map<string, Machine>();
  const missing = () => names.filter((name) => !found.has(name));
  let wasListed = false;
  for (const listed of [listedInSubscription, listedInGroup]) {
    const wanted = missing();
    if (wanted.length <= FEW) break;
    const byId = await listed(context, wanted).catch(unlessRefused);
    wasListed ||= byId !== undefined;
    for (const name of wanted) {
      const machine = byId?.get(machineId(context, name));
      if (machine) found.set(name, machine);
    }
  }

  let absentees = 0;
  for (const name of missing()) {
    const machine = await getMachine(context, name);
    if (machine) found.set(name, machine);
    else if (wasListed && ++absentees === enoughAbsent) break;
  }
  return found;
}

/** A list with no end is a fault to report, where a refused one only calls for another way. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof ListTooLongError || !isUnlistable(error)) unlessAbsent(error);
}

/** One list of the subscription answers every check that asks at the same time. IDs are in lower case. */
const subscriptionStatuses: Batch<AzureSpec, Session, Machine> = {
  maxIds: Infinity,
  async fetch(ids, account) {
    const unseen = new Set(ids);
    const listed = new Map<string, Machine>();
    for await (const page of subscriptionStatusPages(account)) {
      for (const machine of page) {
        const id = machine.id.toLowerCase();
        listed.set(id, machine);
        unseen.delete(id);
      }
      if (unseen.size === 0) break;
    }
    return listed;
  },
};

const listedInSubscription = (context: AzureProbeContext, names: string[]) =>
  context.together(
    subscriptionStatuses,
    names.map((name) => machineId(context, name)),
  );

const groupStatuses = sharedQuery(async (group: string, account: AzureAccount) => {
  const machines = await listGroupStatuses(group, account);
  // A cloud that passes over the request for power states gives a list that settles nothing.
  const withPower = machines.filter(({ powerState }) => powerState !== undefined);
  if (withPower.length === 0 && machines.length > 0) return undefined;
  return new Map(withPower.map((machine) => [machine.id.toLowerCase(), machine]));
});

const listedInGroup = (context: AzureProbeContext) =>
  groupStatuses(context.spec.resourceGroup.toLowerCase(), context);
