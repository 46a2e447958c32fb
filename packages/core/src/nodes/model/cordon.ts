// The writes that cordon a node, take it out of load balancers, and undo both.
import { fieldManager } from '../../kube/client.ts';
import { exclusionLabel } from './managed-fields.ts';
import { marks } from './marks.ts';
import { cordonAnnotation, type Node } from './node.ts';
import type { NoticeRecord } from './notice-record.ts';
import { isDrainRequest, isDrill, isFromPerson } from './requests.ts';

/** As a rule its condition. A person's is a cause apart, so that it is never taken for a cloud's. */
export function causeOf(notice: NoticeRecord): string {
  if (isDrill(notice)) return 'Drill';
  return isDrainRequest(notice) ? 'Request' : marks[notice.kind].type;
}

export const causesOf = (notices: readonly NoticeRecord[]): string[] => [
  ...new Set(notices.map(causeOf)),
];

/** Bellwether has cordoned the node for this notice, and someone has lifted that. */
export const isUncordoned = (node: Node, notice: NoticeRecord): boolean =>
  node.cordon === 'nobody' && node.cordonedFor.includes(causeOf(notice));

/**
 * The uid keeps a write off a namesake. On a Node without `managedFields` the API server records
 * no owner, so the write could never be undone: a first entry makes it begin.
 */
function claim({ metadata: { uid, resourceVersion }, hasManagers }: Node): object {
  if (hasManagers) return { uid };
  const entry = { manager: fieldManager, operation: 'Update', apiVersion: 'v1' };
  const fields = { fieldsType: 'FieldsV1', fieldsV1: { 'f:metadata': {} } };
  return { uid, resourceVersion, managedFields: [{ ...entry, ...fields }] };
}

/** Each cause earns one cordon, so a person who lifts it is not fought, unless the cause `insists`. */
export function cordonPatch(node: Node, notices: readonly NoticeRecord[], insists: boolean) {
  // Another's cordon serves. But it is the end of any cordon that ends a person's request.
  const recorded = node.cordon === 'another' ? notices.filter(isFromPerson) : notices;
  const fresh = causesOf(recorded).filter((cause) => !node.cordonedFor.includes(cause));
  if (fresh.length === 0 && !(insists && node.cordon === 'nobody')) return undefined;
  const annotations = { [cordonAnnotation]: [...node.cordonedFor, ...fresh].join(',') };
  return { metadata: { ...claim(node), annotations }, spec: { unschedulable: true } };
}

export const exclusionPatch = (node: Node) => ({
  metadata: { ...claim(node), labels: { [exclusionLabel]: 'true' } },
});

/** Like the next, it fails with 409 if the Node has changed meanwhile. */
export const inclusionPatch = ({ metadata: { resourceVersion } }: Node) => ({
  metadata: { resourceVersion, labels: { [exclusionLabel]: null } },
});

/** Lifts the cordon only if it is still Bellwether's. */
export const uncordonPatch = ({ metadata: { resourceVersion }, cordon }: Node) => ({
  metadata: { resourceVersion, annotations: { [cordonAnnotation]: null } },
  ...(cordon === 'bellwether' && { spec: { unschedulable: null } }),
});

export const hasOwnCordon = ({ cordon, cordonedFor }: Node): boolean =>
  cordon === 'bellwether' || cordonedFor.length > 0;
