// Compute's resources, from the models of its SDK. The SDK checks no types, so zod checks those we use.
import type {
  Usage,
  VirtualMachine,
  VirtualMachineScaleSet,
  VirtualMachineScaleSetVM,
} from '@azure/arm-compute';
import type { Page } from '@bellwether/core/provider';
import * as z from 'zod';
import { idOf, MAX_PAGES, readAll, readIfExists, type AzureAccount, type List } from './arm.ts';
import { lookup, sharedList, shortcut, type Collection, type ListContext } from './collection.ts';
import { notAsked } from './http.ts';
import { commonFields, hasState, provisioningState, type Tagged } from './resource.ts';

const MACHINES = ['Microsoft.Compute', 'virtualMachines'] as const;
const SCALE_SETS = ['Microsoft.Compute', 'virtualMachineScaleSets'] as const;
const expand = 'instanceView';

interface Pager<Model> {
  byPage(settings: {
    continuationToken?: string;
  }): AsyncIterator<Model[] & { continuationToken?: string }>;
}

/** The SDK's page at `link`. One at a time, since each waits for the limiter and has its own timeout. */
async function pageAt<Model, Item>(
  link: string | undefined,
  pager: Pager<Model>,
  itemOf: (model: Model) => Item,
): Promise<Page<Item>> {
  const page = await pager.byPage({ continuationToken: link }).next();
  if (page.done) throw notAsked();
  return { items: page.value.map(itemOf), next: page.value.continuationToken };
}

const tagged = z.object({ ...commonFields, provisioningState });

/** With no state, any JSON object would pass for the resource. */
function stated<Item extends Tagged>(item: Item): Item {
  if (!hasState(item)) throw notAsked();
  return item;
}

export interface Machine extends Tagged {
  id: string;
  /** It came with its instance view. */
  hasStatus: boolean;
  powerState: string | undefined;
  /** It belongs to a Flexible scale set. */
  isInScaleSet: boolean;
}

const machineFields = tagged.extend({ id: z.string().default('') });

function machineOf(model: VirtualMachine | VirtualMachineScaleSetVM): Machine {
  const fields = machineFields.parse(model);
  // Codes read like `PowerState/running` and `ProvisioningState/failed/AllocationFailed`.
  const codes = (model.instanceView?.statuses ?? []).map(({ code }) => code?.split('/'));
  const status = (kind: string) => codes.find((parts) => parts?.[0] === kind)?.[1];
  return {
    ...fields,
    provisioningState: fields.provisioningState ?? status('ProvisioningState'),
    hasStatus: codes.length > 0,
    powerState: status('PowerState'),
    isInScaleSet: 'virtualMachineScaleSet' in model && Boolean(model.virtualMachineScaleSet),
  };
}

const machinesInGroup = (options: { expand?: string; filter?: string }): List<Machine> => ({
  operation: 'virtualMachines.list',
  compute: (sdk, { group, link, abortSignal }) =>
    pageAt(link, sdk.virtualMachines.list(group, { ...options, abortSignal }), machineOf),
});

/** A group's machines, with their tags but no power states. */
export const machineList = machinesInGroup({});

export const allMachines = sharedList((group) => ({ ...machineList, group }));

export const machineId = ({ spec }: AzureAccount, name: string): string =>
  idOf(spec.subscriptionId, spec.resourceGroup, [...MACHINES, name]).toLowerCase();

export const getMachine = (account: AzureAccount, name: string) =>
  readIfExists(account, name, {
    operation: 'virtualMachines.get',
    group: account.spec.resourceGroup,
    compute: async (sdk, { group, abortSignal }) =>
      stated(machineOf(await sdk.virtualMachines.get(group, name, { expand, abortSignal }))),
  });

/** Up to this many machines are read one by one. */
export const FEW_MACHINES = 5;

const byId = {
  leastCost: FEW_MACHINES,
  keyOf: ({ id, hasStatus }: Machine) => (hasStatus ? id : undefined),
};

/**
 * Compute lists a group without power states. Resource Graph has them, a few seconds late, and
 * spends none of Compute's bucket. A cloud without it passes over the request for them.
 */
export const statusesInGroup = shortcut({
  ...byId,
  maxPages: MAX_PAGES,
  list: {
    ...machinesInGroup({ expand }),
    operation: 'virtualMachines.listFromGraph',
    query: { useResourceGraph: 'true' },
  },
});

/** Of every machine of the subscription that the caller may read. */
export const statusesInSubscription = shortcut({
  ...byId,
  isSubscriptionWide: true,
  maxPages: 100,
  list: {
    operation: 'virtualMachines.listAll',
    compute: (sdk, { link, abortSignal }) =>
      pageAt(link, sdk.virtualMachines.listAll({ statusOnly: 'true', abortSignal }), machineOf),
  },
});

export interface ScaleSet extends Tagged {
  isFlexible: boolean;
}

const scaleSetOf = (model: VirtualMachineScaleSet): ScaleSet => ({
  ...tagged.parse(model),
  isFlexible: model.orchestrationMode === 'Flexible',
});

const scaleSetList: List<ScaleSet> = {
  operation: 'virtualMachineScaleSets.list',
  compute: (sdk, { group, link, abortSignal }) =>
    pageAt(link, sdk.virtualMachineScaleSets.list(group, { abortSignal }), scaleSetOf),
};

export const scaleSets: Collection<ScaleSet> = {
  list: scaleSetList,
  find: lookup(scaleSetList, (context, name) =>
    readIfExists(context, name, {
      operation: 'virtualMachineScaleSets.get',
      group: context.spec.resourceGroup,
      compute: async (sdk, { group, abortSignal }) =>
        stated(scaleSetOf(await sdk.virtualMachineScaleSets.get(group, name, { abortSignal }))),
    }),
  ),
  all: sharedList((group) => ({ ...scaleSetList, group })),
};

const uniformInstances = sharedList<Machine>((group, name) => ({
  operation: 'virtualMachineScaleSetVMs.list',
  group,
  compute: (sdk, { link, abortSignal }) =>
    pageAt(
      link,
      sdk.virtualMachineScaleSetVMs.list(group, name, { expand, abortSignal }),
      machineOf,
    ),
}));

// A Flexible set's instances are ordinary machines, and its own list has no power states.
const flexibleInstances = sharedList<Machine>((group, name, { spec }) => {
  const id = idOf(spec.subscriptionId, group, [...SCALE_SETS, name]);
  return {
    ...machinesInGroup({ expand, filter: `'virtualMachineScaleSet/id' eq '${id}'` }),
    group,
  };
});

export const instancesOf = async (context: ListContext, { name, isFlexible }: ScaleSet) =>
  (await (isFlexible ? flexibleInstances : uniformInstances)(context, name)) ?? [];

const usage = z.object({
  name: z.object({ value: z.string() }),
  currentValue: z.number(),
  limit: z.number(),
});

export const listUsages = (location: string, account: AzureAccount) =>
  readAll(account, {
    operation: 'usage.list',
    compute: (sdk, { link, abortSignal }) =>
      pageAt(link, sdk.usage.list(location, { abortSignal }), (model: Usage) => usage.parse(model)),
  });
