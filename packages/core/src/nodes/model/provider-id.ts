import type { Node } from './node.ts';

/** These distributions put their own name in a providerID, whichever cloud the machine is in. */
const distributions = ['k3s', 'rke2'];

/**
 * Whether a Node's providerID names another provider than `scheme`. It is false when in doubt, as
 * for a Node that has none yet, since a machine can be taken away before it gets one.
 */
export function isForeign(node: Pick<Node, 'providerID'> | undefined, scheme: string): boolean {
  const [, named] = /^([^:/]+):\/\//.exec(node?.providerID?.toLowerCase() ?? '') ?? [];
  return named !== undefined && named !== scheme && !distributions.includes(named);
}
