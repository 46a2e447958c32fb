import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { capped } from '../util/capped.ts';
import { UsageError } from '../util/usage-error.ts';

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

  constructor(url: string) {
    if (new URL(url).protocol !== 'http:') {
      throw new UsageError('--metadata-url must start with http://, as metadata services do.');
    }
    this.#base = url.replace(/\/+$/, '');
  }

  request({ method, path, headers, body, signal }: MetadataRequest): Promise<MetadataReply> {
    return new Promise((resolve, reject) => {
      const options = { method, headers, signal, agent: this.#agent };
      const outgoing = request(this.#base + path, options, (incoming) => {
        text(capped(incoming, maxReplyMiB)).then(
          (reply) => resolve({ status: incoming.statusCode ?? 0, body: reply }),
          reject,
        );
      });
      outgoing.on('error', reject).end(body);
    });
  }
}
