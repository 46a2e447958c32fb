// Finds the Nodes that a command names.
import {
  listAll,
  listSome,
  nodes,
  nodeSchema,
  pathOf,
  UsageError,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { printWarning } from './print.ts';

export const selectorFlag = {
  help: 'the Nodes with these labels, as in kubectl',
  short: 'l',
  value: 'labels',
  // An unset variable in a script must not select every Node.
  schema: z.string().regex(/\S/, 'must not be empty').optional(),
};

export async function readNode(client: KubeClient, name: string): Promise<Node> {
  const found = /^[a-z0-9]/.test(name) && (await client.getIfPresent(pathOf(nodes, { name })));
  if (!found) throw new UsageError(`${client.server} has no Node ${JSON.stringify(name)}.`);
  return nodeSchema.parse(found);
}

/** With neither names nor a selector, all of them. */
export async function chooseNodes(
  client: KubeClient,
  { names, selector: labelSelector }: { names: readonly string[]; selector: string | undefined },
  signal: AbortSignal,
): Promise<Node[]> {
  if (names.length > 0 && labelSelector) {
    throw new UsageError('Give the names of Nodes or --selector, but not both.');
  }
  const selection = { resource: nodes, labelSelector };
  const all = await listAll(client, selection, nodeSchema, signal, printWarning);
  const unknown = names.filter((name) => !all.some(({ metadata }) => metadata.name === name));
  if (unknown.length > 0 || all.length === 0) {
    const which = labelSelector ? `with ${labelSelector}` : listSome(unknown);
    throw new UsageError(`${`${client.server} has no Node ${which}`.trim()}.`);
  }
  return all.filter(({ metadata }) => names.length === 0 || names.includes(metadata.name));
}
