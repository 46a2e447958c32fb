// Undoes all that Bellwether has done to a cluster's pods and Nodes, for a person or an uninstall hook.
import * as z from 'zod';
import { printNote } from '../../cli/print-note.ts';
import { hasStatus } from '../../kube/api-error.ts';
import { connectTo, type ClusterOptions, type KubeClient } from '../../kube/client.ts';
import { listAll } from '../../kube/list.ts';
import { pathOf } from '../../kube/resource.ts';
import { pauseWatch } from '../../nodes/drain/view.ts';
import { attachPatch, hashLabel } from '../../nodes/model/detachment.ts';
import { nodes as nodeResource, nodeSchema, type Node } from '../../nodes/model/node.ts';
import { configMaps, pauseConfigMap } from '../../nodes/model/pause.ts';
import { pods, podSchema } from '../../nodes/model/pod.ts';
import { isForeign } from '../../nodes/model/provider-id.ts';
import { cleanupPatch, tracesOn } from '../../nodes/model/traces.ts';
import type { Context } from '../../util/context.ts';
import { keyOf } from '../../util/object-key.ts';
import { messageOf, oneLine } from '../../util/text.ts';

const maxWrites = 15;

async function removeTraces(client: KubeClient, listed: Node): Promise<void> {
  const path = (subresource?: string) => pathOf(nodeResource, listed.metadata, subresource);
  for (let node = listed, writes = 0, next; (next = cleanupPatch(node)); writes++) {
    if (writes === maxWrites) throw new Error('it keeps changing; stop the agents first');
    try {
      node = nodeSchema.parse(await client.patch(path(next.subresource), 'strategic', next.patch));
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      node = nodeSchema.parse(await client.get(path()));
    }
  }
}

const say = (line: string) => process.stdout.write(`${oneLine(line)}\n`);

/** Prints what it does. A failure stops nothing else, and makes the result false. */
export async function cleanupCluster(
  { dryRun, scheme, ...cluster }: ClusterOptions & { dryRun: boolean; scheme: string | undefined },
  { clock, signal }: Context,
): Promise<boolean> {
  const client = await connectTo(cluster, clock);
  const problems: string[] = [];
  const warn = (problem: string) => {
    problems.push(problem);
    printNote(`bellwether: ${problem}.`);
  };
  const cannot = (what: string) => (error: unknown) => warn(`Cannot ${what}: ${messageOf(error)}`);
  const removed = dryRun ? 'would remove' : 'removed';
  async function change(what: string, write: () => Promise<unknown>, done: string) {
    if (signal.aborted) return false;
    try {
      if (!dryRun) await write();
    } catch (error) {
      if (!hasStatus(error, 404)) {
        cannot(what)(error);
        return false;
      }
    }
    say(done);
    return true;
  }

  const all = await listAll(client, { resource: nodeResource }, nodeSchema, signal, warn).catch(
    cannot(`list the Nodes of ${client.server}`),
  );
  if (!all) return false;
  // Another cloud's chart may go on draining those.
  const nodes = all.filter((node) => !scheme || !isForeign(node, scheme));
  if (nodes.length === 0 && all.length > 0) {
    say("Every Node is another cloud's, so there is nothing to clean.");
    return problems.length === 0;
  }
  const foreign = new Set(all.map(({ metadata }) => metadata.name));
  for (const { metadata } of nodes) foreign.delete(metadata.name);

  // Pods come first, so that a run that is cut short leaves none outside its ReplicaSet.
  const unhashed = { resource: pods, labelSelector: `!${hashLabel}` };
  const candidates = await listAll(client, unhashed, podSchema, signal, warn).catch(
    cannot('look for detached pods'),
  );
  for (const { metadata, nodeName, detachment } of candidates ?? []) {
    if (!detachment || foreign.has(nodeName)) continue;
    const patch = attachPatch(metadata.uid, detachment);
    await change(
      `attach pod ${keyOf(metadata)}`,
      () => client.patch(pathOf(pods, metadata), 'strategic', patch),
      `Pod ${keyOf(metadata)}: ${dryRun ? 'would give' : 'gave'} it back to its ReplicaSet`,
    );
  }

  let cleaned = 0;
  for (const node of nodes.filter((one) => tracesOn(one).length > 0)) {
    const { name } = node.metadata;
    const done = `${name}: ${removed} ${tracesOn(node).join(', ')}`;
    if (await change(`clean ${name}`, () => removeTraces(client, node), done)) cleaned++;
  }

  const pauses = await listAll(client, pauseWatch, z.unknown(), signal).catch(
    cannot("look for the cluster's pause"),
  );
  if (pauses?.length) {
    const remove = () => client.delete(pathOf(configMaps, pauseConfigMap), {});
    await change("remove the cluster's pause", remove, `The cluster: ${removed} its pause`);
  }
  say(`${dryRun ? 'Would clean' : 'Cleaned'} ${cleaned} of ${nodes.length} Nodes.`);
  return problems.length === 0 && !signal.aborted;
}
