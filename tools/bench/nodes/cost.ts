// What a spot notice costs six services on each node, on the real scheduler, beside `kubectl drain`.
import { setTimeout as sleep } from 'node:timers/promises';
import { kubectlDrain } from '../../agents/kubectl-drain.ts';
import { openPool, type Pool } from '../../agents/pool.ts';
import { openShop, total } from '../../agents/shop.ts';
import type { Bench } from '../figure.ts';

const NOTICE_MS = 120_000;

const addNodes = (pool: Pool, stem: string, count: number) =>
  Promise.all(Array.from({ length: count }, (_, index) => pool.addNode(`${stem}-${index}`)));

/** The two run at the same time, in pools of their own. The machines go at the deadline. */
export async function costOfNotice(bench: Bench, fullSize: number): Promise<void> {
  const count = bench.sized(fullSize);
  async function measure(isOurs: boolean) {
    // Both pools number their instances alike, and the coordinator keeps to its region.
    const pool = await openPool(bench, { region: isOurs ? 'eu-west-1' : 'eu-west-2' });
    const spot = await addNodes(pool, 'spot', count);
    if (isOurs) await pool.startCoordinator();
    const shop = await openShop(pool, { copies: count });
    await addNodes(pool, 'spare', count);
    for (const node of spot) {
      if (isOurs) node.warn();
      else kubectlDrain(bench, node.name);
    }
    await sleep(NOTICE_MS);
    return shop.lose(spot);
  }
  const [ours, plain] = await Promise.all([measure(true), measure(false)]);

  for (const [who, { darkSeconds, died, jobsKilled }, atMost] of [
    ['Bellwether', ours, 0],
    ['kubectl drain', plain, undefined],
  ] as const) {
    const report = (what: string, value: number, unit: string) =>
      bench.report({ what: `${count} × 6 services, ${who}: ${what}`, value, unit, atMost });
    report('no ready endpoint', total(darkSeconds), 's');
    report('died with a machine', died.length, 'pods');
    report('killed', jobsKilled.length, 'Jobs');
  }
}
