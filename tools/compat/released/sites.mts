import {
  Controller,
  defineCommand,
  KubeClient,
  kubeconfigFlags,
  metadataSchema,
  Metrics,
  runCommandLine,
  StatusUpdater,
  WatchCache,
} from '@bellwether/core';
import * as z from 'zod';

const resource = { group: 'example.com', version: 'v1', plural: 'sites' };
const schema = z.object({ metadata: metadataSchema, spec: z.object({ url: z.url() }) });

const run = defineCommand({
  name: 'run',
  summary: 'reconcile Sites',
  flags: kubeconfigFlags,
  async run({ kubeconfig }, context) {
    const client = await KubeClient.connect(kubeconfig);
    const sites = new WatchCache(client, { resource, schema });
    const status = new StatusUpdater({ client, resource, log: context.log });

    const controller = new Controller(
      {
        name: 'sites',
        metrics: new Metrics(),
        workersPerLane: 4,
        timeoutMs: 30_000,
        backoff: { baseMs: 1000, maxMs: 60_000 },
        async reconcile(key, { signal }) {
          const site = sites.get(key);
          if (!site) return { next: 'done' };
          try {
            const response = await fetch(site.spec.url, { method: 'HEAD', signal });
            if (!response.ok) throw new Error(`HTTP ${response.status}`);
          } catch (error) {
            if (!context.signal.aborted) await status.error(site, error, 'Reconcile', 'Asking');
            throw error; // The controller tries again, and backs off.
          }
          await status.success(site, 'Reconcile', 'The site answers');
          return { next: 'after', delayMs: 60_000 };
        },
      },
      context,
    );

    // A status write keeps the generation, so our own writes start no pass.
    sites.onChange(context.signal, (key, { before, after }) => {
      if (before?.metadata.generation !== after?.metadata.generation) controller.enqueue(key);
    });
    await Promise.all([sites.run(context), controller.stopped()]);
    return 0;
  },
});

await runCommandLine({
  name: 'sites',
  version: '1.0.0',
  summary: 'Watches Sites',
  commands: [run],
});
