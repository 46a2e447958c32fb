import { text } from 'node:stream/consumers';
import {
  capped,
  NoAnswerError,
  parseRetryAfter,
  TooLargeError,
  type Clock,
} from '@bellwether/core/provider';
import { request } from 'undici';
import * as z from 'zod';
import { RefusedError } from '../failures.ts';
import { nameOf, type Service } from '../services.ts';
import { poolFor, type Trust } from './connections.ts';
import { assertAllowed } from './guard.ts';

/** A page of 1,000 servers is a few MiB. */
const maxReplyMiB = 32;

export interface Request<Body> {
  service: Service | 'identity';
  url: URL;
  headers?: Record<string, string> | undefined;
  /** Makes it a POST. */
  json?: object | undefined;
  expect: z.ZodType<Body>;
  trust: Trust;
  signal: AbortSignal;
  clock: Clock;
}

/** One request, with no retry. It follows no redirect, which would carry the credentials along. */
export type Http = <Body>(
  request: Request<Body>,
) => Promise<{ body: Body; header: (name: string) => string | undefined }>;

const fault = z.union([
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ code: z.int() }).transform(() => ''),
]);
const errorBody = z.union([
  z.object({ faultstring: z.string() }).transform(({ faultstring }) => faultstring),
  z.object({ NeutronError: z.string() }).transform(({ NeutronError }) => NeutronError),
  // Keystone's `error`, Neutron's `NeutronError`, and Nova's key for each kind of fault.
  z
    .record(z.string(), fault.optional().catch(undefined))
    .transform((faults) => Object.values(faults).find((said) => said !== undefined)),
]);

export const createHttp =
  (allowedHosts: readonly string[] | undefined): Http =>
  async ({ service, url, headers, json, expect, trust, signal, clock }) => {
    assertAllowed(url, allowedHosts);
    const reply = await request(url, {
      dispatcher: await poolFor(url, trust),
      method: json ? 'POST' : 'GET',
      headers: {
        accept: 'application/json',
        'user-agent': 'bellwether',
        ...(json && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: json && JSON.stringify(json),
      signal,
    });
    const header = (name: string) => [reply.headers[name]].flat()[0];
    const value = await readJson(reply.body, nameOf(service));

    const status = reply.statusCode;
    if (status >= 300) {
      // Keystone's middleware words its 401 as plain text in some releases.
      // A proxy's has a challenge or a page of its own.
      const isOurs = header('www-authenticate')?.startsWith('Keystone') ?? value !== undefined;
      const said = errorBody.safeParse(value).data ?? (status === 401 && isOurs ? '' : undefined);
      const retryAfterMs = parseRetryAfter(header('retry-after'), clock.now());
      throw new RefusedError({ service, status, said, retryAfterMs });
    }
    const parsed = expect.safeParse(value);
    if (!parsed.success) throw new NoAnswerError(`${nameOf(service)}'s answer was not understood`);
    return { body: parsed.data, header };
  };

/** Null for an empty body, and undefined for one that is not JSON. */
async function readJson(body: AsyncIterable<Uint8Array>, sender: string): Promise<unknown> {
  try {
    return JSON.parse((await text(capped(body, maxReplyMiB))) || 'null');
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    if (!(error instanceof TooLargeError)) throw error;
    throw new NoAnswerError(`${sender}'s answer is over the limit of ${maxReplyMiB} MiB`);
  }
}
