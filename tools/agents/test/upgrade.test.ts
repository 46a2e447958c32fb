// Nodes that the released programs left behind are taken up by today's.
import { readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { parse } from 'yaml';
import { scheduleReboot } from '../pool.ts';
import { deploy, tracesOn, useCluster, waitsForTurn } from './harness.ts';

const TURN = 'node-restriction.kubernetes.io/bellwether-turn';
const AGENTS_NOTICES = 'notices.bellwether.dev/ec2-metadata';
const COORDINATORS_NOTICES = 'notices.bellwether.dev/ec2-warnings';
const openPool = useCluster();

/** Puts a sample on a Node, as if it had been stored ten seconds ago. Gives the agent's notice. */
async function restore({ plane }, node, sample) {
  const text = readFileSync(new URL(`../stored/${sample}.yaml`, import.meta.url), 'utf8');
  const storedAt = Date.parse(parse(text).metadata.creationTimestamp);
  const shift = Math.floor((Date.now() - storedAt) / 1000) - 10;
  const later = (time) => new Date(Date.parse(time) + shift * 1000).toISOString();
  const { metadata, spec, status } = parse(
    text.replace(/\d{4}-[\d-]+T[\d:]+Z/g, (time) => later(time).replace('.000', '')),
  );
  const { annotations, managedFields } = metadata;
  const labels = { ...metadata.labels, ...(await node.get()).metadata.labels };
  if (labels[TURN]) labels[TURN] = String(Number(labels[TURN]) + shift);
  await plane.patch(`${node.path}/status`, { status }, 'strategic');
  const { unschedulable } = spec;
  await plane.patch(node.path, { metadata: { labels, annotations }, spec: { unschedulable } });
  // Who owns the cordon is part of what was stored.
  await plane.patch(node.path, { metadata: { managedFields } });
  return JSON.parse(annotations[AGENTS_NOTICES])[0];
}

/** A node with one pod, which has room elsewhere, and with a sample on it. */
async function leftBehind(context, sample) {
  const pool = await openPool(context);
  const node = await pool.addNode(sample);
  await deploy(pool, { name: 'web' });
  await pool.addNode('spare');
  const notice = await restore(pool, node, sample);
  const noticeNow = async () =>
    JSON.parse((await node.get()).metadata.annotations[AGENTS_NOTICES])[0];
  const { id, since, deadline } = notice;
  return { pool, node, noticeNow, kept: { id, since, deadline } };
}

async function agentWithSpotNotice(node, { deadline }) {
  const { metadata } = await node.startAgent(['--wait-for-turn']);
  metadata.instance.interruption = { action: 'terminate', time: new Date(deadline) };
  return metadata;
}

describe.concurrent('a Node that 0.1.0 left', () => {
  test('in mid-drain is drained, and all is undone when the notice ends', async (context) => {
    const { expect } = context;
    const { pool, node, noticeNow, kept } = await leftBehind(context, 'draining');
    const metadata = await agentWithSpotNotice(node, kept);
    await pool.startCoordinator();
    await node.becomes('Drained');
    expect(await pool.evictions()).toHaveLength(1);
    expect(await noticeNow()).toMatchObject(kept);

    metadata.withdraw();
    await expect.poll(() => tracesOn(node)).toEqual([]);
  });

  test('with a turn keeps it, ahead of an earlier deadline', async (context) => {
    const { expect } = context;
    const { pool, node, noticeNow, kept } = await leftBehind(context, 'turn');
    const rival = await pool.addNode('rival');
    // The replacement may be made before the rival has its taint, and must not land there.
    await pool.plane.patch(rival.path, { metadata: { labels: { pool: null } } });
    const agents = await Promise.all(
      [node, rival].map(async (each, index) => {
        const { metadata } = await each.startAgent(['--wait-for-turn', '--poll-interval=50ms']);
        scheduleReboot(metadata, Date.parse(kept.deadline) - index * 60_000);
        return metadata;
      }),
    );
    await waitsForTurn(rival);
    await pool.startCoordinator(['--max-draining=1']);
    await Promise.all([node, rival].map((each) => each.becomes('Drained')));

    const [eviction, ...more] = await pool.evictions();
    const writes = await pool.plane.writes({ resource: 'nodes', name: rival.name });
    const cordon = writes.find(({ body }) => body?.spec?.unschedulable);
    expect([cordon.receivedAt > eviction.receivedAt, more]).toEqual([true, []]);
    expect(await noticeNow()).toMatchObject(kept);

    agents[0].instance.scheduledEvents[0].state = 'completed';
    await expect.poll(() => tracesOn(node), { timeout: 50_000 }).toEqual([]);
  });

  test("with two owners' notices is drained once, and keeps the one that stands", async (context) => {
    const { expect } = context;
    const { pool, node, kept } = await leftBehind(context, 'two-owners');
    const metadata = await agentWithSpotNotice(node, kept);
    await pool.startCoordinator();
    await node.becomes('Drained');

    metadata.withdraw();
    await expect.poll(() => tracesOn(node)).not.toContain(AGENTS_NOTICES);
    expect(await tracesOn(node)).toEqual(
      expect.arrayContaining([COORDINATORS_NOTICES, 'cordon', 'Terminating', 'Drained']),
    );
    expect(await pool.evictions()).toHaveLength(1);
  });
});
