import {
  parseJson,
  type Context,
  type MetadataReply,
  type MetadataService,
} from '@bellwether/core/provider';
import * as z from 'zod';

export type Transport = Pick<MetadataService, 'request'>;

const instancePath = '/metadata/instance?api-version=2021-02-01';
const eventsPath = (version: string) => `/metadata/scheduledevents?api-version=${version}`;
const headers = { Metadata: 'true' };

/** Only the newer lists SpotRebalanceRecommendation, and only the older is served everywhere. */
const versions = { newer: '2024-07-09', older: '2020-07-01' };
const versionRefusals = [400, 404];
const retryNewerAfterMs = 3_600_000;

const instance = z.object({ compute: z.object({ name: z.string().min(1) }) });
const document = z.object({ Events: z.array(z.unknown()) });

const advice: Partial<Record<number, string>> = {
  410: '. The service is being updated, which takes up to 70 s',
  429: '. All programs on a VM share 5 requests a second: poll less often, here or there',
};

function bodyOf(subject: string, { status, body }: MetadataReply): string {
  if (status === 200) return body;
  throw new Error(`${subject} answered HTTP ${status}${advice[status] ?? ''}`);
}

/** Azure's Instance Metadata Service. */
export class Imds {
  readonly #transport: Transport;
  readonly #context: Context;
  #fellBackAt: number | undefined;

  constructor(transport: Transport, context: Context) {
    this.#transport = transport;
    this.#context = context;
  }

  /** The name by which events know this VM, such as `pool_3`. It is not the host's or the Node's. */
  async vmName(signal: AbortSignal): Promise<string> {
    const reply = await this.#transport.request({ path: instancePath, headers, signal });
    const name = parseJson(bodyOf('/metadata/instance', reply), instance)?.compute.name;
    if (name === undefined) throw new Error("/metadata/instance does not hold this VM's name");
    return name;
  }

  /** The events of this VM and its neighbours, as yet unread. */
  async events(signal: AbortSignal): Promise<unknown[]> {
    const body = bodyOf('Scheduled Events', await this.#getEvents(signal));
    const events = parseJson(body, document)?.Events;
    if (!events) throw new Error(`Scheduled Events gave ${body ? 'no list' : 'an empty answer'}`);
    return events;
  }

  /** Lets the event start, for every VM that it names. */
  async start(eventId: string, signal: AbortSignal): Promise<void> {
    const reply = await this.#transport.request({
      method: 'POST',
      path: eventsPath(versions.older),
      headers: { ...headers, 'Content-Type': 'application/json' },
      body: JSON.stringify({ StartRequests: [{ EventId: eventId }] }),
      signal,
    });
    bodyOf(`The acknowledgement of event ${eventId}`, reply);
  }

  async #getEvents(signal: AbortSignal): Promise<MetadataReply> {
    const { clock, log } = this.#context;
    const get = (version: string) =>
      this.#transport.request({ path: eventsPath(version), headers, signal });
    if (clock.elapsed() - (this.#fellBackAt ?? -Infinity) < retryNewerAfterMs) {
      return get(versions.older);
    }
    const newer = await get(versions.newer);
    if (!versionRefusals.includes(newer.status)) return newer;

    const older = await get(versions.older);
    // If both are refused, the version was not the trouble.
    if (older.status !== 200) return older;
    if (this.#fellBackAt === undefined) {
      log.info(`Without api-version ${versions.newer} this VM gets no rebalance recommendations`);
    }
    this.#fellBackAt = clock.elapsed();
    return older;
  }
}
