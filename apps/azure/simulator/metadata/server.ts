import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { parseJson } from '@bellwether/core/provider';
import { serveMetadata, type MetadataReply, type MetadataServer } from '@bellwether/testkit';
import * as z from 'zod';
import {
  noticeMs,
  publishedVersions,
  rebalanceVersion,
  renderEvents,
  type EventType,
  type ScheduledEvent,
} from './events.ts';

export interface MetadataOptions {
  /** The VM's name; by default `pool_3`. */
  name?: string;
  /** Whether the api-version with rebalance recommendations is served; by default it is. */
  rebalanceRolledOut?: boolean;
  /** Scheduled Events answers nothing until this settles, as while Azure turns it on. */
  enabled?: Promise<unknown>;
  /** Azure's limit is 5. By default there is none, so that tests can poll quickly. */
  requestsPerSecond?: number;
  now?: () => number;
}

/** `events` is a GET of Scheduled Events, and `acknowledge` a POST. */
type Server = MetadataServer<'instance' | 'events' | 'acknowledge', { version: string }>;

export interface MetadataSimulator extends Server {
  /** Change it to change the answers. Events do not start or end with time. */
  instance: { name: string; events: ScheduledEvent[] };
  /** Lists an event, by default for this VM alone and with its type's least notice. */
  schedule: (type: EventType, overrides?: Partial<ScheduledEvent>) => ScheduledEvent;
  /** Takes one event off the list, or all, as when they are finished or called off. */
  withdraw: (event?: ScheduledEvent) => void;
  /** The ID in each acknowledgement that was accepted. */
  acknowledged: string[];
}

const json = (status: number, body: object) => ({ status, body: JSON.stringify(body) });
const refusal = (status: number, error: string) => json(status, { error });

const startRequests = z.object({ StartRequests: z.array(z.object({ EventId: z.string() })) });

function targetOf(method: string | undefined, path: string): string {
  if (path === '/metadata/scheduledevents') return method === 'POST' ? 'acknowledge' : 'events';
  return path === '/metadata/instance' ? 'instance' : path;
}

/** The Instance Metadata Service of one VM in a scale set, on loopback. */
export async function startMetadataSimulator({
  name = 'pool_3',
  rebalanceRolledOut = true,
  enabled,
  requestsPerSecond = Infinity,
  now = Date.now,
}: MetadataOptions = {}): Promise<MetadataSimulator> {
  const instance: MetadataSimulator['instance'] = { name, events: [] };
  const acknowledged: string[] = [];
  const versions = [...(rebalanceRolledOut ? [rebalanceVersion] : []), ...publishedVersions];
  let recentRequests: number[] = [];
  let shown = { incarnation: 0, events: '' };

  function list(version: string): MetadataReply {
    const events = JSON.stringify(instance.events);
    if (events !== shown.events) shown = { incarnation: shown.incarnation + 1, events };
    const Events = renderEvents(instance.events, version);
    return json(200, { DocumentIncarnation: shown.incarnation, Events });
  }

  function acknowledge(body: string): MetadataReply {
    const events = parseJson(body, startRequests)?.StartRequests.map(({ EventId }) =>
      instance.events.find(({ id }) => id === EventId),
    );
    if (!events?.every((event) => event !== undefined)) return refusal(400, 'Bad request.');
    for (const event of events) {
      event.status = 'Started';
      acknowledged.push(event.id);
    }
    return { status: 200, body: '' };
  }

  async function answer(request: IncomingMessage, target: string, version: string, body: string) {
    recentRequests = [...recentRequests.filter((at) => now() - at < 1000), now()];
    if (recentRequests.length > requestsPerSecond) return refusal(429, 'Too many requests.');
    if (request.headers.metadata !== 'true' || 'x-forwarded-for' in request.headers) {
      return refusal(400, 'Bad request. Required metadata header not specified.');
    }
    if (!/^\d{4}-\d\d-\d\d$/.test(version)) {
      return refusal(400, 'Bad request. api-version is invalid or was not specified.');
    }
    if (request.method !== 'GET' && target !== 'acknowledge') return refusal(405, 'Not allowed.');
    if (target === 'instance') {
      const compute = { name: instance.name, osProfile: { computerName: 'pool000003' } };
      return json(200, { compute, network: { interface: [] } });
    }
    if (target.startsWith('/') || !versions.includes(version)) return refusal(404, 'Not found.');
    await enabled;
    return target === 'events' ? list(version) : acknowledge(body);
  }

  const server: Server = await serveMetadata({
    now,
    headers: { 'Content-Type': 'application/json; charset=utf-8' },
    route(request, body) {
      const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
      const target = targetOf(request.method, pathname);
      const version = searchParams.get('api-version') ?? '';
      return { target, details: { version }, answer: () => answer(request, target, version, body) };
    },
  });

  return {
    ...server,
    instance,
    acknowledged,
    schedule(type, overrides) {
      const leadMs = noticeMs[type];
      const event: ScheduledEvent = {
        id: randomUUID().toUpperCase(),
        type,
        status: leadMs ? 'Scheduled' : 'Advisory',
        resources: [instance.name],
        notBefore: leadMs ? new Date(Math.floor(now() / 1000) * 1000 + leadMs) : undefined,
        description: '',
        source: 'Platform',
        durationSeconds: -1,
        ...overrides,
      };
      instance.events.push(event);
      return event;
    },
    withdraw(event) {
      instance.events = event ? instance.events.filter((listed) => listed !== event) : [];
    },
  };
}
