import type { Node } from './node.ts';

/** These distributions put their own name in a providerID, whichever cloud the machine is in. */
const distributions = ['k3s', 'rke2'];

/** The cloud that a Node's providerID names. A Node that names none may be any cloud's. */
export function cloudOf(node: Pick<Node, 'providerID'> | undefined): string | undefined {
  const [, named] = /^([^:/]+):\/\//.exec(node?.providerID?.toLowerCase() ?? '') ?? [];
  return named === undefined || distributions.includes(named) ? undefined : named;
}

/** It is false when in doubt, since a machine can be taken away before its Node gets a providerID. */
export const isForeign = (node: Pick<Node, 'providerID'> | undefined, scheme: string): boolean =>
  (cloudOf(node) ?? scheme) !== scheme;
