import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { withBoundedReply } from './bounded-reply.ts';
import { classifyTransient } from './failures.ts';

const exchange = { sender: 'Acme', destination: 'acme.example', maxMiB: 1 };
const replyOf = (bytes) => (read) => read(Readable.from([Buffer.alloc(bytes)]));
const reset = () => Promise.reject(Object.assign(new Error('10.0.0.7'), { code: 'ECONNRESET' }));

it('reads a reply up to the limit', async () => {
  expect((await withBoundedReply(exchange, replyOf(2 ** 20))).length).toBe(2 ** 20);
});

it.each([
  [replyOf(2 ** 20 + 1), 'Acme sent a reply of more than 1 MiB'],
  [reset, 'the connection to acme.example failed (ECONNRESET)'],
])('is unreachable, in steady words %#', async (send, message) => {
  const finding = await withBoundedReply(exchange, send).catch(classifyTransient);
  expect(finding).toMatchObject({ outcome: 'unreachable', message });
});

it('gives the reason of an abort, rather than the failure that it caused', async () => {
  const signal = AbortSignal.abort(new Error('shutting down'));
  await expect(withBoundedReply({ ...exchange, signal }, reset)).rejects.toBe(signal.reason);
});
