// The writes that cordon a node and undo that, as merge patches.
import { fieldManager } from '../../kube/client.ts';
import type { Step } from '../node-reporter.ts';
import { cordonAnnotation, exclusionLabel, type Node } from '../node.ts';
import { isDrill } from '../notices/drill.ts';
import { marks } from '../notices/marks.ts';
import type { NoticeRecord } from '../notices/record.ts';

/** How a Node shows that a step was taken, and by Bellwether. */
export const showsStep = {
  Cordoned: ({ cordon }) => cordon === 'bellwether',
  Uncordoned: ({ cordon }) => cordon === 'nobody',
  ExcludedFromLoadBalancers: ({ exclusion }) => exclusion === 'bellwether',
  ReturnedToLoadBalancers: ({ exclusion }) => exclusion === 'nobody',
} satisfies Partial<Record<Step, (node: Node) => boolean>>;

export interface NodeChange {
  patch: object;
  steps: [step: keyof typeof showsStep, message: string][];
}

const included: NodeChange['steps'][number] = [
  'ReturnedToLoadBalancers',
  'Put back into load balancers.',
];

/** Their conditions. A drill is a cause apart, so that its cordon is never taken for a real one. */
export const causesOf = (notices: readonly NoticeRecord[]): string[] => [
  ...new Set(notices.map((notice) => (isDrill(notice) ? 'Drill' : marks[notice.kind].type))),
];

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

/** Each cause earns one cordon: a person who then uncordons the node has the last word. */
export function cordonChange(node: Node, notices: readonly NoticeRecord[]): NodeChange | undefined {
  const fresh = causesOf(notices).filter((cause) => !node.cordonedFor.includes(cause));
  if (fresh.length === 0 || node.cordon === 'another') return undefined;
  const annotations = { [cordonAnnotation]: [...node.cordonedFor, ...fresh].join(',') };
  return {
    patch: { metadata: { ...claim(node), annotations }, spec: { unschedulable: true } },
    steps: node.cordon === 'nobody' ? [['Cordoned', `Cordoned for ${fresh.join(', ')}.`]] : [],
  };
}

export function exclusionChange(node: Node): NodeChange | undefined {
  if (node.exclusion !== 'nobody') return undefined;
  return {
    patch: { metadata: { ...claim(node), labels: { [exclusionLabel]: 'true' } } },
    steps: [['ExcludedFromLoadBalancers', 'Taken out of load balancers before the drain.']],
  };
}

/** For a drain that is over while another notice keeps the cordon. */
export function inclusionChange({ exclusion, metadata }: Node): NodeChange | undefined {
  if (exclusion !== 'bellwether') return undefined;
  const { resourceVersion } = metadata;
  const patch = { metadata: { resourceVersion, labels: { [exclusionLabel]: null } } };
  return { patch, steps: [included] };
}

/** Takes back what is still Bellwether's. It fails with 409 if the node has changed meanwhile. */
export function undoChange(node: Node): NodeChange | undefined {
  const [uncordons, includes] = [node.cordon === 'bellwether', node.exclusion === 'bellwether'];
  if (!uncordons && !includes && node.cordonedFor.length === 0) return undefined;
  const steps: NodeChange['steps'] = [];
  if (uncordons) steps.push(['Uncordoned', 'Uncordoned: no notice calls for it any more.']);
  if (includes) steps.push(included);
  return {
    patch: {
      metadata: {
        resourceVersion: node.metadata.resourceVersion,
        annotations: { [cordonAnnotation]: null },
        ...(includes && { labels: { [exclusionLabel]: null } }),
      },
      ...(uncordons && { spec: { unschedulable: null } }),
    },
    steps,
  };
}
