import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@bellwether/testkit';
import { median, type Bench } from './figure.ts';
import { NAMESPACE } from './fleets.ts';
import { inParallel, openSite } from './site.ts';
import { memoryMiB } from './usage.ts';

export async function unrelatedSecrets(bench: Bench): Promise<void> {
  const site = await openSite(bench, 'aws');
  await site.addChecks(10, '1s');
  const peak = async () => {
    const peaks = [];
    for (let trial = 0; trial < 3; trial++) {
      const reads = site.fleet.reads();
      const controller = site.startController();
      await waitFor('a probe', () => site.fleet.reads() > reads, { timeoutMs: 120_000 });
      await sleep(3000);
      peaks.push(memoryMiB(controller).peak);
      await controller.stop();
    }
    return median(peaks);
  };

  const without = await peak();
  const data = { payload: randomBytes(100_000).toString('base64') };
  await inParallel(5000, (index) =>
    bench.plane.create(`/api/v1/namespaces/${NAMESPACE}/secrets`, {
      metadata: { name: `unrelated-${index}` },
      data,
    }),
  );
  const what = '5,000 unrelated Secrets of 100 KB add, at the peak';
  bench.report({ what, value: (await peak()) - without, unit: 'MiB', atMost: 20 });
}
