import * as z from 'zod';
import {
  idOf,
  pageOf,
  readAll,
  readIfExists,
  readPages,
  type AzureAccount,
  type List,
} from './arm.ts';
import { lookup, sharedList, type Collection, type ListContext } from './collection.ts';
import { commonFields, hasState, provisioningState, type Tagged } from './resource.ts';

const MACHINES = ['Microsoft.Compute', 'virtualMachines'] as const;
const SCALE_SETS = ['Microsoft.Compute', 'virtualMachineScaleSets'] as const;
const WITH_STATUS = { expand: 'instanceView' } as const;
const MAX_SUBSCRIPTION_PAGES = 100;

export interface Machine extends Tagged {
  id: string;
  powerState: string | undefined;
  /** It belongs to a Flexible scale set. */
  isInScaleSet: boolean;
}

const machine = z
  .object({
    ...commonFields,
    id: z.string().default(''),
    properties: z
      .object({
        provisioningState,
        virtualMachineScaleSet: z.object({}).nullish(),
        instanceView: z
          .object({ statuses: z.array(z.object({ code: z.string().nullish() })).nullish() })
          .nullish(),
      })
      .prefault({}),
  })
  .transform(({ id, name, tags, properties }): Machine => {
    // Codes read like `PowerState/running` and `ProvisioningState/failed/AllocationFailed`.
    const codes = (properties.instanceView?.statuses ?? []).map(({ code }) => code?.split('/'));
    const status = (kind: string) => codes.find((parts) => parts?.[0] === kind)?.[1];
    return {
      id,
      name,
      tags,
      provisioningState: properties.provisioningState ?? status('ProvisioningState'),
      powerState: status('PowerState'),
      isInScaleSet: Boolean(properties.virtualMachineScaleSet),
    };
  });

const oneMachine = machine.refine(hasState);
const machinePage = pageOf(z.array(machine));

/** A group's machines, with their tags but no power states. */
export const machineList: List<Machine> = {
  operation: 'virtualMachines.list',
  compute: (client, group) => client.virtualMachines.list(group),
  reply: machinePage,
};

export const allMachines = sharedList((group) => ({ ...machineList, group }));

export const machineId = ({ spec }: AzureAccount, name: string): string =>
  idOf(spec.subscriptionId, spec.resourceGroup, [...MACHINES, name]).toLowerCase();

export const getMachine = (account: AzureAccount, name: string) =>
  readIfExists(account, {
    operation: 'virtualMachines.get',
    group: account.spec.resourceGroup,
    name,
    compute: (client, group) => client.virtualMachines.get(group, name, WITH_STATUS),
    reply: oneMachine,
  });

/** The power states of every machine of the subscription that the caller may read. */
export const subscriptionStatusPages = (account: AzureAccount) =>
  readPages(
    account,
    {
      operation: 'virtualMachines.listAll',
      compute: (client) => client.virtualMachines.listAll({ statusOnly: 'true' }),
      reply: machinePage,
    },
    MAX_SUBSCRIPTION_PAGES,
  );

/** Compute lists a group without power states. Resource Graph has them, a few seconds late. */
export const listGroupStatuses = (group: string, account: AzureAccount) =>
  readAll(account, {
    ...machineList,
    group,
    compute: (client) => client.virtualMachines.list(group, WITH_STATUS),
    query: { useResourceGraph: 'true' },
  });

export interface ScaleSet extends Tagged {
  isFlexible: boolean;
}

const scaleSet = z
  .object({
    ...commonFields,
    properties: z
      .object({ provisioningState, orchestrationMode: z.string().nullish() })
      .prefault({}),
  })
  .transform(({ name, tags, properties }): ScaleSet => ({
    name,
    tags,
    provisioningState: properties.provisioningState,
    isFlexible: properties.orchestrationMode === 'Flexible',
  }));

const oneScaleSet = scaleSet.refine(hasState);

const scaleSetList: List<ScaleSet> = {
  operation: 'virtualMachineScaleSets.list',
  compute: (client, group) => client.virtualMachineScaleSets.list(group),
  reply: pageOf(z.array(scaleSet)),
};

export const scaleSets: Collection<ScaleSet> = {
  list: scaleSetList,
  find: lookup(scaleSetList, (context, name) =>
    readIfExists(context, {
      operation: 'virtualMachineScaleSets.get',
      group: context.spec.resourceGroup,
      name,
      compute: (client, group) => client.virtualMachineScaleSets.get(group, name),
      reply: oneScaleSet,
    }),
  ),
  all: sharedList((group) => ({ ...scaleSetList, group })),
};

const uniformInstances = sharedList<Machine>((group, name) => ({
  operation: 'virtualMachineScaleSetVMs.list',
  group,
  compute: (client) => client.virtualMachineScaleSetVMs.list(group, name, WITH_STATUS),
  reply: machinePage,
}));

// A Flexible set's instances are ordinary machines, and its own list has no power states.
const flexibleInstances = sharedList<Machine>((group, name, { spec }) => {
  const id = idOf(spec.subscriptionId, group, [...SCALE_SETS, name]);
  const options = { ...WITH_STATUS, filter: `'virtualMachineScaleSet/id' eq '${id}'` };
  return {
    ...machineList,
    group,
    compute: (client) => client.virtualMachines.list(group, options),
  };
});

export const instancesOf = async (context: ListContext, { name, isFlexible }: ScaleSet) =>
  (await (isFlexible ? flexibleInstances : uniformInstances)(context, name)) ?? [];

const usagePage = pageOf(
  z.array(
    z.object({
      name: z.object({ value: z.string() }),
      currentValue: z.number(),
      limit: z.number(),
    }),
  ),
);

export const listUsages = (location: string, account: AzureAccount) =>
  readAll(account, {
    operation: 'usage.list',
    compute: (client) => client.usage.list(location),
    reply: usagePage,
  });
