import { LOOPBACK, waitFor, type Program } from '@bellwether/testkit';
import type { Bench } from './figure.ts';
import { openSite, type Site } from './site.ts';
import { leaseLosses, memoryMiB } from './usage.ts';

const SCRAPES = 3;
const patience = { timeoutMs: 3_600_000 };

/** One AWS controller with `count` checks and then ten times as many, and its restart over those. */
export async function hugeFleet(bench: Bench, count = 10_000): Promise<void> {
  const { report } = bench;
  const site = await openSite(bench, 'aws');
  const small = await coldStart(bench, site, count);
  await small.controller.stop();
  await site.removeChecks();

  const size = 10 * count;
  const { controller, seconds } = await coldStart(bench, site, size);
  report({
    what: 'the second, in times of the first',
    value: seconds / small.seconds,
    unit: '×',
    atMost: 12,
  });
  await judge(bench, controller, size, 'cold start');

  const readsBefore = site.fleet.reads();
  const restarted = start(site);
  await waitFor('the first routine probe', () => site.fleet.reads() > readsBefore, patience);
  await judge(bench, restarted, size, 'restart');
}

const start = (site: Site) => site.startController('--leader-elect', '--cloud-qps=100000');

async function coldStart({ report }: Bench, site: Site, count: number) {
  await site.addChecks(count, '5m');
  const startedAt = performance.now();
  const controller = start(site);
  await waitFor(`${count} ready checks`, () => site.readyAt.size >= count, patience);
  const lastAt = [...site.readyAt.values()].reduce((a, b) => Math.max(a, b));
  const seconds = (lastAt - startedAt) / 1000;
  report({
    what: `${count.toLocaleString('en')} checks, start to all ready`,
    value: seconds,
    unit: 's',
  });
  return { controller, seconds };
}

/** Scrapes it, so that its peak memory includes that, and stops it. */
async function judge({ report }: Bench, controller: Program, checks: number, after: string) {
  const port = Number(
    controller.logs().find(({ msg }) => msg === 'Serving health and metrics')?.port,
  );
  const seconds = [];
  for (let scrape = 0; scrape < SCRAPES; scrape++) {
    const askedAt = performance.now();
    const text = await (await fetch(`http://${LOOPBACK}:${port}/metrics`)).text();
    const elapsed = (performance.now() - askedAt) / 1000;
    // A reply that leaves checks out, as a standby's does, meets no target.
    const isWhole = text.match(/^bellwether_check_condition\{.*type="Ready"/gm)?.length === checks;
    seconds.push(isWhole ? elapsed : NaN);
  }
  report({ what: `${after}: /metrics, worst`, value: Math.max(...seconds), unit: 's', atMost: 5 });
  report({
    what: `${after}: peak resident`,
    value: memoryMiB(controller).peak,
    unit: 'MiB',
    atMost: 1024,
  });
  report({ what: `${after}: Leases lost`, value: leaseLosses(controller), unit: '', atMost: 0 });
  await controller.stop();
}
