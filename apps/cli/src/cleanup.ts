import {
  ApiError,
  cleanupPatch,
  clusterFlags,
  connectTo,
  defineCommand,
  listAll,
  nodes as nodeResource,
  nodeSchema,
  pathOf,
  switchFlag,
  tracesOn,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import { printError, printWarning } from './print-error.ts';

const maxWrites = 15;

async function removeTraces(client: KubeClient, listed: Node): Promise<void> {
  const path = (subresource?: string) => pathOf(nodeResource, listed.metadata, subresource);
  for (let node = listed, writes = 0, next; (next = cleanupPatch(node)); writes++) {
    if (writes === maxWrites) throw new Error('it keeps changing; stop the agents first');
    try {
      node = nodeSchema.parse(await client.patch(path(next.subresource), 'strategic', next.patch));
    } catch (error) {
      const status = error instanceof ApiError && error.status;
      if (status === 404) return;
      if (status !== 409) throw error;
      node = nodeSchema.parse(await client.get(path()));
    }
  }
}

export const cleanup = defineCommand({
  name: 'cleanup',
  summary:
    "take Bellwether's notices, conditions, labels, taints and cordons off the Nodes; stop the agents first",
  example: '--dry-run',
  flags: { dryRun: switchFlag('say what would be removed, and write nothing'), ...clusterFlags },
  async run(flags, { clock, signal }) {
    const client = await connectTo(flags, clock);
    let unread = 0;
    const skip = (problem: string) => {
      printWarning(problem);
      unread++;
    };
    const nodes = await listAll(client, { resource: nodeResource }, nodeSchema, signal, skip).catch(
      (error: unknown) => printError(`Cannot list the Nodes of ${client.server}`, error),
    );
    if (!nodes) return 1;

    const marked = nodes.filter((node) => tracesOn(node).length > 0);
    let cleaned = 0;
    for (const node of marked) {
      if (signal.aborted) break;
      const { name } = node.metadata;
      try {
        if (!flags.dryRun) await removeTraces(client, node);
        cleaned++;
        const verb = flags.dryRun ? 'would remove' : 'removed';
        process.stdout.write(`${name}: ${verb} ${tracesOn(node).join(', ')}\n`);
      } catch (error) {
        printError(`Cannot clean ${name}`, error);
      }
    }
    const verb = flags.dryRun ? 'Would clean' : 'Cleaned';
    process.stdout.write(`${verb} ${cleaned} of ${nodes.length} Nodes.\n`);
    return cleaned === marked.length && unread === 0 ? 0 : 1;
  },
});
