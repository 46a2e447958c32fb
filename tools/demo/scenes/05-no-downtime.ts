// The same notice for two spot nodes that run the same things.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventsOfNode, waitFor } from '@bellwether/testkit';
import { kubectlDrain } from '../../agents/kubectl-drain.ts';
import { interruptIn, openPool, patience, type Site } from '../../agents/pool.ts';
import { openShop, total, type Cost } from '../../agents/shop.ts';
import type { Scene } from '../scene.ts';

const SPEED = 4;
const NOTICE_MS = 120_000 / SPEED;

const ROWS: [string, (cost: Cost) => string | number][] = [
  ['Seconds without a ready endpoint', ({ darkSeconds }) => total(darkSeconds).toFixed(1)],
  ['Pods that died with the machine', ({ died }) => died.length],
  ['Jobs killed', ({ jobsKilled }) => jobsKilled.length],
];

const row = (what: string, plain: string | number, ours: string | number) =>
  `  ${what.padEnd(34)}${String(plain).padStart(13)}${String(ours).padStart(13)}`;

async function poolWithSpotNode(site: Site, name: string) {
  const pool = await openPool(site, { name });
  return { pool, spot: await pool.addNode('spot') };
}

export default {
  title: 'A spot notice costs no downtime',
  needsControllers: true,
  async play(context) {
    const { plane, say } = context;
    say('Two spot nodes each run six services and a Job, and have room on a spare node.');
    say(
      `A stand-in plays the kubelets. The notice and the pods' times are ${SPEED} times shorter.`,
    );
    const plain = await poolWithSpotNode(context, 'plain');
    const ours = await poolWithSpotNode(context, 'shop');
    const [{ metadata, started }] = await Promise.all([
      ours.spot.startAgent(['--wait-for-turn']),
      ours.pool.startCoordinator(),
    ]);
    await started();
    const [plainShop, ourShop] = await Promise.all([
      openShop(plain.pool, { speed: SPEED }),
      openShop(ours.pool, { speed: SPEED }),
    ]);
    await Promise.all([plain, ours].map(({ pool }) => pool.addNode('spare')));

    say('EC2 gives notice. `kubectl drain` empties one node, and Bellwether the other:');
    const deadline = interruptIn(metadata, NOTICE_MS);
    kubectlDrain(context, plain.spot.name);
    const { message } = await waitFor(
      'the verdict',
      async () =>
        (await eventsOfNode(plane, ours.spot.name)).find(({ reason }) =>
          ['Drained', 'DrainCausedDowntime', 'DrainIncomplete'].includes(reason),
        ),
      patience,
    );
    say(`  ${message}`);
    await sleep(deadline - Date.now());

    say('Both machines are gone. By the EndpointSlices, the pods and the Jobs, that has cost:');
    const costs = await Promise.all([plainShop.lose([plain.spot]), ourShop.lose([ours.spot])]);
    say(row('', 'kubectl drain', 'Bellwether'));
    for (const [what, of] of ROWS) say(row(what, of(costs[0]), of(costs[1])));
    assert.deepEqual(costs[1], { darkSeconds: {}, died: [], jobsKilled: [] });
    say('It started each replacement first, and let the Job finish. It cannot help where there');
    say("is no room, or where a start takes longer than the notice, as with Azure's 30 seconds.");
  },
} satisfies Scene;
