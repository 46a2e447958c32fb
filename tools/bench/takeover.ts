import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor, type Program } from '@bellwether/testkit';
import type { Bench } from './figure.ts';
import { openSite } from './site.ts';

const TRIALS = 3;

const hasLogged = (program: Program, message: string) =>
  waitFor(`"${message}" in the log`, () => program.logs().some(({ msg }) => msg === message));

/** From the leader's end until the standby has probed a check that was made after it. */
export async function takeover(bench: Bench): Promise<void> {
  const site = await openSite(bench, 'aws');
  let checks = 1000;
  await site.addChecks(checks, '5m');
  let leader = site.startController('--leader-elect');
  await site.allReady(checks);

  for (const [signal, what, atMost] of [
    ['SIGKILL', 'takeover after a kill, worst', 20],
    ['SIGTERM', 'takeover after a clean stop, worst', 3],
  ] as const) {
    const seconds = [];
    for (let trial = 0; trial < TRIALS; trial++) {
      const standby = site.startController('--leader-elect');
      await hasLogged(standby, 'Waiting for the Lease');
      // The end falls at different points between two renewals.
      await sleep(2000 + (2000 * trial) / TRIALS);
      const endedAt = performance.now();
      leader.kill(signal);
      await leader.exited;
      await site.addChecks(1, '5m', checks++);
      seconds.push(((await site.allReady(checks)) - endedAt) / 1000);
      leader = standby;
    }
    bench.report({ what, value: Math.max(...seconds), unit: 's', atMost });
  }
}
