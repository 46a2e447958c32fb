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
import { collection, sharedList, type ListContext } from './collection.ts';
import { commonFields, hasState, provisioningState, type Tagged } from './resource.ts';

const MACHINES = ['Microsoft.Compute', 'virtualMachines'] as const;
const SCALE_SETS = ['Microsoft.Compute', 'virtualMachineScaleSets'] as const;
const WITH_STATUS = { $expand: 'instanceView' };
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

/** A group's machines, with their tags but no power states. */
export const machineList: List<Machine> = {
  operation: 'virtualMachines.list',
  path: MACHINES,
  reply: pageOf(z.array(machine)),
};

export const allMachines = sharedList((group) => ({ ...machineList, group }));

export const machineId = ({ spec }: AzureAccount, name: string): string =>
  idOf(spec.subscriptionId, spec.resourceGroup, [...MACHINES, name]).toLowerCase();

export const getMachine = (account: AzureAccount, name: string) =>
  readIfExists(account, {
    operation: 'virtualMachines.get',
    group: account.spec.resourceGroup,
    path: [...MACHINES, name],
    query: WITH_STATUS,
    reply: oneMachine,
  });

/** The power states of every machine of the subscription that the caller may read. */
export const subscriptionStatusPages = (account: AzureAccount) =>
  readPages(
    account,
    { ...machineList, operation: 'virtualMachines.listAll', query: { statusOnly: 'true' } },
    MAX_SUBSCRIPTION_PAGES,
  );

/** Compute lists a group without power states. Resource Graph has them, a few seconds late. */
export const listGroupStatuses = (group: string, account: AzureAccount) =>
  readAll(account, { ...machineList, group, query: { ...WITH_STATUS, useResourceGraph: 'true' } });

export interface ScaleSet extends Tagged {
  isFlexible: boolean;
}

export const scaleSets = collection(
  SCALE_SETS,
  z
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
    })),
);

const uniformInstances = sharedList((group, name) => ({
  ...machineList,
  operation: 'virtualMachineScaleSetVMs.list',
  group,
  path: [...SCALE_SETS, name, 'virtualMachines'],
  query: WITH_STATUS,
}));

// A Flexible set's instances are ordinary machines, and its own list has no power states.
const flexibleInstances = sharedList((group, name, { spec }) => {
  const id = idOf(spec.subscriptionId, group, [...SCALE_SETS, name]);
  const query = { ...WITH_STATUS, $filter: `'virtualMachineScaleSet/id' eq '${id}'` };
  return { ...machineList, group, query };
});

export const instancesOf = (context: ListContext, { name, isFlexible }: ScaleSet) =>
  (isFlexible ? flexibleInstances : uniformInstances)(context, name);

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
    path: ['Microsoft.Compute', 'locations', location, 'usages'],
    reply: usagePage,
  });
