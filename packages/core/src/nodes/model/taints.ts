// The taints that the coordinator sets. A Node's taints are one list, so each write is guarded.
import type { Node, Taint } from './node.ts';

/** Steers pods away from a node that waits for its turn, so that they move once. */
export const maintenanceTaint = { key: 'bellwether.dev/maintenance', effect: 'PreferNoSchedule' };

/** Kubernetes' own: it deletes a dead node's pods and detaches their volumes at once. */
export const outOfServiceTaint = {
  key: 'node.kubernetes.io/out-of-service',
  value: 'nodeshutdown',
  effect: 'NoExecute',
};

export const hasTaint = ({ taints }: Node, { key }: Taint): boolean =>
  taints?.some((taint) => taint.key === key) ?? false;

/** The patch that adds or removes a taint. It fails with 409 if the Node has changed meanwhile. */
export function taintPatch(node: Node, taint: Taint, isWanted: boolean, annotations?: object) {
  const others = (node.taints ?? []).filter(({ key }) => key !== taint.key);
  return {
    metadata: { resourceVersion: node.metadata.resourceVersion, annotations },
    spec: { taints: isWanted ? [...others, taint] : others },
  };
}
