// Who set a field of a Node, as its `managedFields` tell. Bellwether undoes only what it set itself.
import * as z from 'zod';
import { fieldManager } from '../../kube/client.ts';

/** Takes a node out of Services' load balancers. A node may set it on itself. */
export const exclusionLabel = 'node.kubernetes.io/exclude-from-external-load-balancers';

const present = z.object({}).optional();
const maintenanceKey = 'k:{"type":"MaintenanceScheduled"}';
const conditionFields = z.object({ 'f:message': present }).optional();

export const managerSchema = z.object({
  manager: z.string().optional(),
  fieldsV1: z
    .object({
      'f:spec': z.object({ 'f:unschedulable': present }).optional(),
      'f:metadata': z
        .object({ 'f:labels': z.object({ [`f:${exclusionLabel}`]: present }).optional() })
        .optional(),
      'f:status': z
        .object({ 'f:conditions': z.object({ [maintenanceKey]: conditionFields }).optional() })
        .optional(),
    })
    .default({}),
});

type Manager = z.infer<typeof managerSchema>;
type Field = (fields: Manager['fieldsV1']) => unknown;

/** One that another manager shares, or that has no manager, is not ours. */
export type Holder = 'nobody' | 'bellwether' | 'another';

function holderOf(isSet: boolean, managers: readonly Manager[], field: Field): Holder {
  if (!isSet) return 'nobody';
  const holders = managers.filter(({ fieldsV1 }) => field(fieldsV1) !== undefined);
  const isOurs = holders.length > 0 && holders.every(({ manager }) => manager === fieldManager);
  return isOurs ? 'bellwether' : 'another';
}

export const cordonHolder = (isSet: boolean, managers: readonly Manager[]): Holder =>
  holderOf(isSet, managers, (fields) => fields['f:spec']?.['f:unschedulable']);

export const exclusionHolder = (isSet: boolean, managers: readonly Manager[]): Holder =>
  holderOf(
    isSet,
    managers,
    (fields) => fields['f:metadata']?.['f:labels']?.[`f:${exclusionLabel}`],
  );

/** `MaintenanceScheduled` has no fixed reason to know it by, so it is whose who last worded it. */
export function isMaintenanceAnothers(managers: readonly Manager[]): boolean {
  const fieldsOf = ({ fieldsV1 }: Manager) =>
    fieldsV1['f:status']?.['f:conditions']?.[maintenanceKey];
  const isOurs = (one: Manager) => one.manager === fieldManager && fieldsOf(one)?.['f:message'];
  return managers.some(fieldsOf) && !managers.some(isOurs);
}
