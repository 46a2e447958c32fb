import { startControlPlane } from '@bellwether/testkit';
import { expect, it, onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { KubeClient } from '../src/kube/client.ts';
import { coreResource, metadataSchema } from '../src/kube/resource.ts';
import { WatchCache } from '../src/kube/watch-cache.ts';
import { systemClock } from '../src/util/clock.ts';
import { createLogger } from '../src/util/logger.ts';

it('keeps a write that overtakes the first list', async () => {
  const plane = await startControlPlane();
  onTestFinished(plane.stop);
  await plane.createNode('a');
  const client = await KubeClient.connect(plane.kubeconfig);
  const schema = z.object({ metadata: metadataSchema, spec: z.looseObject({}) });
  const cache = new WatchCache(client, { resource: coreResource('nodes'), schema });

  const get = client.get.bind(client);
  vi.spyOn(client, 'get').mockImplementationOnce(async (...args) => {
    const list = await get(...args);
    const written = await plane.patch('/api/v1/nodes/a', { spec: { unschedulable: true } });
    cache.refresh(schema.parse(written));
    return list;
  });
  const stop = new AbortController();
  const log = await createLogger('silent');
  const running = cache.run({ clock: systemClock, log, signal: stop.signal });
  await cache.synced;
  const first = cache.get('a');
  stop.abort();
  await running;
  expect(first.spec.unschedulable).toBe(true);
});
