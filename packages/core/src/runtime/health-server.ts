import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { collectDefaultMetrics } from 'prom-client';
import type { Context } from '../util/context.ts';
import { messageOf } from '../util/text.ts';
import { UsageError } from '../util/usage-error.ts';
import type { Metrics } from './metrics.ts';

export interface ListenAddress {
  host: string | undefined;
  port: number;
}

interface Reply {
  status: number;
  body: string | AsyncIterable<string>;
  type?: string;
}

export interface Health {
  metrics: Metrics;
  /** What keeps the process from being ready, if anything: `the API server`. */
  waitsFor: () => string | undefined;
}

/** Serves `/healthz`, `/readyz` and `/metrics` until the signal aborts. */
export async function serveHealth(
  address: ListenAddress,
  { metrics, waitsFor }: Health,
  { log, signal }: Context,
): Promise<void> {
  const { registry } = metrics;
  // At the default 10 ms, the event loop's monitor alone would keep an idle agent busy.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 1000 });
  const ok = { status: 200, body: 'ok\n' };
  const routes = new Map<string, () => Reply | Promise<Reply>>([
    // A restart fixes no outage of the cloud or the API server, so neither counts against health.
    ['/healthz', () => ok],
    [
      '/readyz',
      () => {
        const awaited = waitsFor();
        return awaited ? { status: 503, body: `waiting for ${awaited}\n` } : ok;
      },
    ],
    [
      '/metrics',
      async () => ({ ...ok, body: await metrics.exposition(), type: registry.contentType }),
    ],
  ]);

  const server = createServer((request, response) => {
    const route = routes.get(request.url?.split('?')[0] ?? '');
    Promise.resolve(route?.() ?? { status: 404, body: 'not found\n' }).then(
      ({ status, body, type = 'text/plain' }: Reply) => {
        response.writeHead(status, { 'Content-Type': type });
        if (typeof body === 'string') response.end(body);
        else
          pipeline(body, response).catch((error: unknown) =>
            log.debug(`A scrape was cut short: ${messageOf(error)}`),
          );
      },
      (error: unknown) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen({ ...address, signal }), 'listening').catch((error: unknown) => {
    throw new UsageError(`Cannot serve on --listen: ${messageOf(error)}. Choose another address.`);
  });
  log.info({ port: (server.address() as AddressInfo).port }, 'Serving health and metrics');
}
