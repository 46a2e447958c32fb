// What Bellwether has put on a Node, and the writes that take it off.
import { hasOwnCordon, inclusionPatch, uncordonPatch } from './cordon.ts';
import { drainConditionsOf } from './drain-conditions.ts';
import { oldTurn } from './drain-record.ts';
import { marksOf } from './marks.ts';
import { hasOldTurn, outOfServiceAnnotation, type Node, type NodeCondition } from './node.ts';
import { noticeAnnotationPrefix } from './notice-record.ts';
import { hasTaint, maintenanceTaint, outOfServiceTaint, taintPatch } from './taints.ts';

/** Bellwether's conditions on a Node: its marks, those of withdrawn notices too, and its drain's. */
export const ownConditions = (node: Node): NodeCondition[] => [
  ...marksOf(node),
  ...drainConditionsOf(node),
];

const ownTaints = (node: Node) => [
  ...(hasTaint(node, maintenanceTaint) ? [maintenanceTaint] : []),
  ...(node.isOutOfService ? [outOfServiceTaint] : []),
];

/** In words. */
export function tracesOn(node: Node): string[] {
  const keys = node.ownAnnotations ?? [];
  const isNotice = (key: string) => key.startsWith(noticeAnnotationPrefix);
  return [
    ...ownConditions(node).map(({ type }) => `condition ${type}`),
    ...(node.cordon === 'bellwether' ? ['cordon'] : []),
    ...(node.exclusion === 'bellwether' ? ['load balancer exclusion'] : []),
    ...(keys.every(isNotice) ? [] : ['annotation']),
    ...keys.filter(isNotice).map((key) => `notices of ${key.slice(noticeAnnotationPrefix.length)}`),
    ...(hasOldTurn(node) ? ['turn'] : []),
    ...ownTaints(node).map(({ key }) => `taint ${key}`),
  ];
}

export const oldTurnRemoval = ({ metadata: { uid } }: Node) => ({
  metadata: { uid, labels: { [oldTurn.label]: null }, annotations: { [oldTurn.annotation]: null } },
});

/** The next write, until none is left. It may fail with 409 if the Node has changed meanwhile. */
export function cleanupPatch(node: Node): { patch: object; subresource?: 'status' } | undefined {
  if (hasOwnCordon(node)) return { patch: uncordonPatch(node) };
  if (node.exclusion === 'bellwether') return { patch: inclusionPatch(node) };
  const [taint] = ownTaints(node);
  const annotation = taint === outOfServiceTaint ? { [outOfServiceAnnotation]: null } : undefined;
  if (taint) return { patch: taintPatch(node, taint, false, annotation) };
  if (hasOldTurn(node)) return { patch: oldTurnRemoval(node) };

  const conditions = ownConditions(node).map(({ type }) => ({ type, $patch: 'delete' }));
  const keys = node.ownAnnotations ?? [];
  if (conditions.length + keys.length === 0) return undefined;
  const annotations = Object.fromEntries(keys.map((key) => [key, null]));
  const { resourceVersion } = node.metadata;
  const patch = { metadata: { resourceVersion, annotations }, status: { conditions } };
  return { patch, subresource: 'status' };
}
