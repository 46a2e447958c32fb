// One HTTP exchange on behalf of an SDK: a bounded reply, or one of the errors of failures.ts.
import type { Agent } from 'node:http';
import { agentFor, RemoteClock, systemClock, withBoundedReply } from '@bellwether/core/provider';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { ClockSkewError } from '../failures.ts';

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

function fetchBounded(request: Request, abortSignal: AbortSignal | undefined) {
  const host = request.port ? `${request.hostname}:${request.port}` : request.hostname;
  const exchange = { sender: 'AWS', destination: host, maxMiB: MAX_REPLY_MIB, signal: abortSignal };
  return withBoundedReply(exchange, async (read) => {
    const handler = handlerFor(`${request.protocol}//${host}`);
    const { response } = await handler.handle(request, { abortSignal });
    return Object.assign(response, { body: await read(response.body as AsyncIterable<Buffer>) });
  });
}

/** For signatures and the deadlines of notices. AWS has one clock, so all sessions share it. */
export const awsClock = new RemoteClock(systemClock);

/** What the SDK takes as its `requestHandler`. */
export async function handle(request: Request, options?: { abortSignal?: AbortSignal }) {
  const sentAt = awsClock.elapsed();
  const response = await fetchBounded(request, options?.abortSignal);
  // `20260102T150405Z`
  const signedAt = request.headers['x-amz-date']?.replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:');
  const answeredAt = Date.parse(response.headers.date ?? '');
  const isSkewed = Math.abs(answeredAt - Date.parse(signedAt ?? '')) > MAX_SKEW_MS;
  const isRefusedForIt = isSkewed && [400, 401, 403].includes(response.statusCode);
  // Any other error may be a proxy's, with a clock of its own.
  if (response.statusCode < 300 || isRefusedForIt) awsClock.onReply(response.headers.date, sentAt);
  if (isRefusedForIt) throw new ClockSkewError();
  return { response };
}
