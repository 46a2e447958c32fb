import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { capped } from '../util/capped.ts';
import { systemClock, type Clock } from '../util/clock.ts';
import { UsageError } from '../util/usage-error.ts';
import { RemoteClock } from '../util/remote-clock.ts';

const maxReplyMiB = 1;

export interface MetadataRequest {
  method?: 'GET' | 'PUT' | 'POST';
  path: string;
  headers?: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export interface MetadataReply {
  status: number;
  body: string;
}

/** Plain HTTP to a metadata service, kept alive. It uses no proxy and follows no redirect. */
export class MetadataService {
  readonly #agent = new Agent({ keepAlive: true });
  readonly #base: string;
  readonly #clock: RemoteClock;

  constructor(url: string, clock: Clock = systemClock) {
    if (new URL(url).protocol !== 'http:') {
      throw new UsageError('--metadata-url must start with http://, as metadata services do.');
    }
    this.#base = url.replace(/\/+$/, '');
    this.#clock = new RemoteClock(clock);
  }

  /** The time on the service's clock, as its last reply told it; until then, on ours. */
  now(): number {
    return this.#clock.now();
  }

  request({ method, path, headers, body, signal }: MetadataRequest): Promise<MetadataReply> {
    return new Promise((resolve, reject) => {
      const sentAt = this.#clock.elapsed();
      const options = { method, headers, signal, agent: this.#agent };
      const outgoing = request(this.#base + path, options, (incoming) => {
        this.#clock.onReply(incoming.headers.date, sentAt);
        text(capped(incoming, maxReplyMiB)).then(
          (reply) => resolve({ status: incoming.statusCode ?? 0, body: reply }),
          reject,
        );
      });
      outgoing.on('error', reject).end(body);
    });
  }
}
