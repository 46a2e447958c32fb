// One HTTP exchange on behalf of an SDK: a bounded reply, or one of the errors of failures.ts.
import type { Agent } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { agentFor, capped, TooLargeError } from '@bellwether/core/provider';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { ClockSkewError, NoAnswerError } from '../failures.ts';

/** A full page of 100 instances is about 1 MiB. */
const MAX_REPLY_MIB = 8;
/** AWS refuses a signature from five minutes off, at the least. */
const MAX_SKEW_MS = 4 * 60_000;

type Request = Parameters<NodeHttpHandler['handle']>[0];

const handlers = new WeakMap<Agent, NodeHttpHandler>();

function handlerFor(origin: string): NodeHttpHandler {
  const agent = agentFor(origin);
  const handler =
    handlers.get(agent) ?? new NodeHttpHandler({ httpAgent: agent, httpsAgent: agent });
  handlers.set(agent, handler);
  return handler;
}

async function fetchBounded(request: Request, abortSignal: AbortSignal | undefined) {
  const host = request.port ? `${request.hostname}:${request.port}` : request.hostname;
  try {
    const handler = handlerFor(`${request.protocol}//${host}`);
    const { response } = await handler.handle(request, { abortSignal });
    const body = await buffer(capped(response.body as AsyncIterable<Buffer>, MAX_REPLY_MIB));
    return Object.assign(response, { body });
  } catch (cause) {
    abortSignal?.throwIfAborted();
    if (cause instanceof TooLargeError) {
      throw new NoAnswerError(`AWS sent a reply of more than ${MAX_REPLY_MIB} MiB`);
    }
    // Node's message names whichever address was tried; its code stays the same.
    const { code = 'no reply' } = cause as NodeJS.ErrnoException;
    throw new NoAnswerError(`the connection to ${host} failed (${code})`, { cause });
  }
}

/** What the SDK takes as its `requestHandler`. */
export async function handle(request: Request, options?: { abortSignal?: AbortSignal }) {
  const response = await fetchBounded(request, options?.abortSignal);
  // `20260102T150405Z`
  const signedAt = request.headers['x-amz-date']?.replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:');
  const answeredAt = Date.parse(response.headers.date ?? '');
  const isSkewed = Math.abs(answeredAt - Date.parse(signedAt ?? '')) > MAX_SKEW_MS;
  if (isSkewed && [400, 401, 403].includes(response.statusCode)) {
    throw new ClockSkewError(answeredAt - Date.now());
  }
  return { response };
}
