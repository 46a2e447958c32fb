import { ComputeManagementClient } from '@azure/arm-compute';
import { NoAnswerError } from '@bellwether/core/provider';
import * as z from 'zod';
import {
  provisioned,
  read,
  readIfExists,
  stateWord,
  type AzureProbeContext,
  type AzureAccount,
} from './arm.ts';

const MAX_PAGES = 100;

export interface Machine {
  id: string;
  provisioningState: string | undefined;
  powerState: string | undefined;
}

const machine = z
  .object({
    id: z.string().default(''),
    provisioningState: stateWord.nullish(),
    instanceView: z
      .object({ statuses: z.array(z.object({ code: z.string().nullish() })).nullish() })
      .nullish(),
  })
  .transform(({ id, provisioningState, instanceView }): Machine => {
    // Codes read like `PowerState/running` and `ProvisioningState/failed/AllocationFailed`.
    const codes = (instanceView?.statuses ?? []).map(({ code }) => code?.split('/'));
    const status = (kind: string) => codes.find((parts) => parts?.[0] === kind)?.[1];
    return {
      id,
      provisioningState: provisioningState ?? status('ProvisioningState'),
      powerState: status('PowerState'),
    };
  });

export const getScaleSet = (context: AzureProbeContext, name: string) =>
  readIfExists(context, {
    operation: 'virtualMachineScaleSets.get',
    Client: ComputeManagementClient,
    send: (client) => client.virtualMachineScaleSets.get(context.spec.resourceGroup, name),
    about: name,
    reply: provisioned,
  });

const oneMachine = machine.refine(({ provisioningState }) => provisioningState !== undefined);

export const getMachine = (
  context: AzureProbeContext,
  name: string,
): Promise<Machine | undefined> =>
  readIfExists(context, {
    operation: 'virtualMachines.get',
    Client: ComputeManagementClient,
    send: (client) =>
      client.virtualMachines.get(context.spec.resourceGroup, name, { expand: 'instanceView' }),
    about: name,
    reply: oneMachine,
  });

const machinePage = z.object({ machines: z.array(machine), nextLink: z.string().nullish() });

/** Every VM of the subscription that the caller may read: no narrower list has power states. */
export async function* listMachines(account: AzureAccount): AsyncGenerator<Machine> {
  let continuationToken: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const { machines, nextLink } = await read(account, {
      operation: 'virtualMachines.listAll',
      Client: ComputeManagementClient,
      async send(client) {
        const list = client.virtualMachines.listAll({ statusOnly: 'true' });
        const page = await list.byPage({ continuationToken }).next();
        return !page.done && { machines: page.value, nextLink: page.value.continuationToken };
      },
      reply: machinePage,
    });
    yield* machines;
    if (!nextLink) return;
    continuationToken = nextLink;
  }
  throw new NoAnswerError(`the list of virtual machines did not end within ${MAX_PAGES} pages`);
}
