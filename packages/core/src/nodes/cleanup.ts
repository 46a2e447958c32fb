// What Bellwether has put on a Node, and the writes that take it off.
import { undoChange } from './drain/cordon.ts';
import { outOfServiceAnnotation, type Node } from './node.ts';
import { noticeAnnotationPrefix } from './notices/record.ts';
import { ownConditions } from './own-conditions.ts';
import { hasTaint, maintenanceTaint, outOfServiceTaint, taintPatch } from './taints.ts';
import { turnMetadata } from './turns/record.ts';

/** In words. */
export function tracesOn(node: Node): string[] {
  return [
    ...ownConditions(node).map(({ type }) => `condition ${type}`),
    ...(node.cordon === 'bellwether' ? ['cordon'] : []),
    ...(node.exclusion === 'bellwether' ? ['load balancer exclusion'] : []),
    ...(node.cordonedFor.length > 0 ? ['annotation'] : []),
    ...(node.noticeOwners ?? []).map((owner) => `notices of ${owner}`),
    ...(node.turn ? ['turn'] : []),
    ...ownTaints(node).map(({ key }) => `taint ${key}`),
  ];
}

const ownTaints = (node: Node) => [
  ...(hasTaint(node, maintenanceTaint) ? [maintenanceTaint] : []),
  ...(node.isOutOfService ? [outOfServiceTaint] : []),
];

/** The next write, until none is left. Each fails with 409 if the Node has changed meanwhile. */
export function cleanupPatch(node: Node): { patch: object; subresource?: 'status' } | undefined {
  const { resourceVersion } = node.metadata;
  const undo = undoChange(node);
  if (undo) return undo;
  const [taint] = ownTaints(node);
  const annotation = taint === outOfServiceTaint ? { [outOfServiceAnnotation]: null } : undefined;
  if (taint) return { patch: taintPatch(node, taint, false, annotation) };
  if (node.turn) return { patch: { metadata: { resourceVersion, ...turnMetadata(undefined) } } };

  const conditions = ownConditions(node).map(({ type }) => ({ type, $patch: 'delete' }));
  const keys = (node.noticeOwners ?? []).map((owner) => noticeAnnotationPrefix + owner);
  if (conditions.length + keys.length === 0) return undefined;
  const annotations = Object.fromEntries(keys.map((key) => [key, null]));
  const patch = { metadata: { resourceVersion, annotations }, status: { conditions } };
  return { patch, subresource: 'status' };
}
