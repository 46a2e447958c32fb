import { setTimeout as sleep } from 'node:timers/promises';
import { scrape, waitFor, type Program } from '@bellwether/testkit';
import { median, type Bench } from './figure.ts';
import type { Cloud } from './fleets.ts';
import { inParallel, openSite, type Site } from './site.ts';
import { cpuMs, memoryMiB } from './usage.ts';

const LIFTED = '--cloud-qps=100000';
const INTERVAL_S = 40;
const TRIALS = 10;

export async function scale(bench: Bench, cloud: Cloud): Promise<void> {
  const { report } = bench;
  const site = await openSite(bench, cloud);

  await site.addChecks(1000, `${INTERVAL_S}s`);
  const small = await coldStart(site, 1000);
  const bareSeconds = await bareWrites(bench, site, 1000);
  report({ what: '1,000 checks, start to all ready', value: small.seconds, unit: 's' });
  report({ what: '1,000 bare writes', value: bareSeconds, unit: 's' });
  report({
    what: 'the first, in bare writes',
    value: small.seconds / bareSeconds,
    unit: '×',
    atMost: 3,
  });
  report({ what: "the controller's own time on a core", value: small.cpuSeconds, unit: 's' });
  report({ what: 'writes a check', value: small.writes / 1000, unit: '', atMost: 1 });
  const steadyPeak = await steadyState(bench, site, cloud);
  const peak = Math.max(small.peak, steadyPeak);
  report({ what: '1,000 checks, peak resident', value: peak, unit: 'MiB', atMost: 200 });

  await site.removeChecks();
  await site.addChecks(10_000, '5m');
  const large = await coldStart(site, 10_000);
  report({ what: '10,000 checks, start to all ready', value: large.seconds, unit: 's' });
  report({
    what: 'that, in times of 1,000',
    value: large.seconds / small.seconds,
    unit: '×',
    atMost: 12,
  });
  const busyPeak = await newAndEdited(bench, site);
  const largePeak = Math.max(large.peak, busyPeak);
  report({
    what: '10,000 checks, peak resident',
    value: largePeak,
    unit: 'MiB',
    atMost: cloud === 'azure' ? 250 : 350,
  });
}

async function coldStart(site: Site, count: number) {
  const writesBefore = await site.writes();
  const startedAt = performance.now();
  const controller = site.startController(LIFTED);
  const seconds = ((await site.allReady(count)) - startedAt) / 1000;
  const used = { peak: memoryMiB(controller).peak, cpuSeconds: cpuMs(controller) / 1000 };
  await controller.stop();
  return { seconds, ...used, writes: (await site.writes()) - writesBefore };
}

/** The same status, written to as many new checks, and seen on the same watch. */
async function bareWrites({ plane }: Bench, site: Site, count: number): Promise<number> {
  const { path } = site.fleet;
  const { status } = await plane.get(`${path}/check-0`);
  const pathOf = (index: number) => `${path}/bare-${index}`;
  const check = site.fleet.addCheck(0, '5m');
  await inParallel(count, (index) =>
    plane.create(path, { ...check, metadata: { name: `bare-${index}` } }),
  );

  const startedAt = performance.now();
  const patch = [{ op: 'add', path: '/status', value: status }];
  await inParallel(count, (index) => plane.patch(`${pathOf(index)}/status`, patch, 'json'));
  const seconds = ((await site.allReady(2 * count)) - startedAt) / 1000;
  await inParallel(count, (index) => plane.delete(pathOf(index)));
  return seconds;
}

async function probeCount(controller: Program): Promise<number> {
  const series = Object.entries(await scrape(controller));
  const probes = series.filter(([name]) => name.startsWith('bellwether_looks_total'));
  return probes.reduce((sum, [, count]) => sum + count, 0);
}

/** A restart over ready checks, then two intervals. Gives the peak memory. */
async function steadyState({ report }: Bench, site: Site, cloud: Cloud): Promise<number> {
  const { fleet } = site;
  const before = { writes: await site.writes(), reads: fleet.reads(), signIns: fleet.signIns() };
  // One group's 1,000 scale sets take 20 pages, for which Azure's probes would wait in the limiter.
  const controller = site.startController('--leader-elect', ...(cloud === 'azure' ? [LIFTED] : []));
  await waitFor('the first probe', () => fleet.reads() > before.reads);

  const startedAt = performance.now();
  const cpuBefore = cpuMs(controller);
  const probes = [0];
  for (let tenth = 1; tenth <= 20; tenth++) {
    await sleep(startedAt + tenth * INTERVAL_S * 100 - performance.now());
    probes.push(await probeCount(controller));
  }
  const total = probes.at(-1) ?? NaN;
  const busiest = Math.max(
    ...probes.slice(1).map((count, index) => count - (probes[index] ?? NaN)),
  );
  const cpuPerProbe = (cpuMs(controller) - cpuBefore) / total;
  const { peak } = memoryMiB(controller);
  await controller.stop();

  const calls = (fleet.reads() - before.reads) / 2;
  report({
    what: 'restart and two intervals: writes',
    value: (await site.writes()) - before.writes,
    unit: '',
    atMost: 0,
  });
  report({ what: 'probes an interval', value: total / 2, unit: '' });
  report({ what: 'of these, in its busiest tenth', value: busiest, unit: '', atMost: 200 });
  report({
    what: 'cloud calls an interval',
    value: calls,
    unit: '',
    atMost: cloud === 'azure' ? undefined : 150,
  });
  report({ what: 'tokens', value: fleet.signIns() - before.signIns, unit: '', atMost: 1 });
  report({ what: 'time on a core for a probe, scrapes included', value: cpuPerProbe, unit: 'ms' });
  return peak;
}

/** At the default limiter, with the routine probes of 10,000 checks under way. Gives the peak memory. */
async function newAndEdited({ plane, report }: Bench, site: Site): Promise<number> {
  const { fleet, readyAt } = site;
  const readsBefore = fleet.reads();
  const controller = site.startController();
  await waitFor('routine probes', () => fleet.reads() > readsBefore + 50, { timeoutMs: 120_000 });

  const times: number[] = [];
  const timed = async (name: string, change: () => Promise<unknown>) => {
    const sentAt = performance.now();
    await change();
    const probedAt = () => (readyAt.get(name) ?? 0) > sentAt && readyAt.get(name);
    times.push((await waitFor(`${name} to be probed`, probedAt)) - sentAt);
    await sleep(1000);
  };
  for (let trial = 0; trial < TRIALS; trial++) {
    await timed(`check-${10_000 + trial}`, () => site.addChecks(1, '5m', 10_000 + trial));
    const edit = { spec: { interval: '6m' } };
    await timed(`check-${trial}`, () => plane.patch(`${fleet.path}/check-${trial}`, edit));
  }
  report({ what: 'a new or edited check among 10,000, median', value: median(times), unit: 'ms' });
  report({ what: 'the same, worst', value: Math.max(...times), unit: 'ms', atMost: 1000 });
  await scrape(controller);
  return memoryMiB(controller).peak;
}
