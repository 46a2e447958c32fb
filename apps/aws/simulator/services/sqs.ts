// A standard queue, over SQS's JSON protocol.
import { createHash, randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../protocol.ts';

const MAX_BATCH = 10;
const MAX_WAIT_SECONDS = 20;

export interface QueuedMessage {
  id: string;
  body: string;
  sentAt: number;
  visibleAt: number;
  receives: number;
  /** Only the latest deletes it. With an older one the call succeeds, and the message stays. */
  receipt?: string;
}

export class Queue {
  /** Those that are not deleted. */
  readonly messages = new Set<QueuedMessage>();
  readonly #waiting = new Set<AbortController>();

  constructor(readonly url: string) {}

  /** An object is sent as JSON. `sentAt` makes a message that has lain in the queue. */
  send(body: string | object, { sentAt = Date.now() } = {}): QueuedMessage {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const message = { id: randomUUID(), body: text, sentAt, visibleAt: 0, receives: 0 };
    this.messages.add(message);
    for (const waiter of this.#waiting) waiter.abort();
    return message;
  }

  /** Waits until some are visible, the time is up or the caller has gone. */
  async visible(waitMs: number, hasGone: () => boolean): Promise<QueuedMessage[]> {
    const until = Date.now() + waitMs;
    while (!hasGone()) {
      const now = Date.now();
      const found = [...this.messages].filter(({ visibleAt }) => visibleAt <= now);
      if (found.length > 0 || now >= until) return found;
      const waiter = new AbortController();
      this.#waiting.add(waiter);
      await sleep(200, undefined, { signal: waiter.signal }).catch(() => undefined);
      this.#waiting.delete(waiter);
    }
    return [];
  }
}

interface Input {
  QueueUrl?: string;
  MaxNumberOfMessages?: number;
  WaitTimeSeconds?: number;
  VisibilityTimeout?: number;
  MessageSystemAttributeNames?: string[];
  Entries?: { Id: string; ReceiptHandle: string }[];
}

async function receive(queue: Queue, input: Input, response: ServerResponse) {
  const { MaxNumberOfMessages: max = 1, WaitTimeSeconds: wait = 0, VisibilityTimeout = 30 } = input;
  if (max < 1 || max > MAX_BATCH || wait > MAX_WAIT_SECONDS || !Number.isInteger(wait)) {
    throw new ApiError(400, 'InvalidParameterValue', 'A parameter is out of its range.');
  }
  const visible = await queue.visible(wait * 1000, () => response.destroyed);
  const wantsTime = input.MessageSystemAttributeNames?.some((name) =>
    /^(All|SentTimestamp)$/.test(name),
  );
  const Messages = visible.slice(0, max).map((message) => {
    message.visibleAt = Date.now() + VisibilityTimeout * 1000;
    message.receives++;
    message.receipt = randomUUID();
    return {
      MessageId: message.id,
      ReceiptHandle: message.receipt,
      Body: message.body,
      MD5OfBody: createHash('md5').update(message.body).digest('hex'),
      Attributes: wantsTime ? { SentTimestamp: String(message.sentAt) } : undefined,
    };
  });
  return Messages.length > 0 ? { Messages } : {};
}

function deleteBatch(queue: Queue, { Entries = [] }: Input) {
  if (Entries.length === 0 || Entries.length > MAX_BATCH) {
    const code = Entries.length === 0 ? 'EmptyBatchRequest' : 'TooManyEntriesInBatchRequest';
    throw new ApiError(400, `AWS.SimpleQueueService.${code}`, 'A batch holds 1 to 10 entries.');
  }
  for (const message of queue.messages) {
    const isNamed = Entries.some(({ ReceiptHandle }) => ReceiptHandle === message.receipt);
    if (isNamed) queue.messages.delete(message);
  }
  return { Successful: Entries.map(({ Id }) => ({ Id })), Failed: [] };
}

/** A policy has no name for the batch: it takes the action of its entries. */
export const sqsActionOf = (operation: string): string => operation.replace(/Batch$/, '');

export async function answerSqs(
  {
    operation,
    body,
    queues,
  }: { operation: string; body: string; queues: ReadonlyMap<string, Queue> },
  response: ServerResponse,
): Promise<void> {
  const input = JSON.parse(body) as Input;
  const queue = queues.get(input.QueueUrl ?? '');
  if (!queue) {
    const code = 'AWS.SimpleQueueService.NonExistentQueue';
    throw new ApiError(400, code, 'The specified queue does not exist.');
  }
  if (operation === 'ReceiveMessage')
    sendJson(response, 200, await receive(queue, input, response));
  else if (operation === 'DeleteMessageBatch') sendJson(response, 200, deleteBatch(queue, input));
  else throw new ApiError(400, 'InvalidAction', `${operation} is not valid here.`);
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  const type = 'application/x-amz-json-1.0';
  response.writeHead(status, { 'content-type': type, 'x-amzn-requestid': randomUUID() });
  response.end(JSON.stringify(body));
}

/** The header keeps the code that the query protocol had. */
export function sendSqsError(response: ServerResponse, { status, code, message }: ApiError): void {
  response.setHeader('x-amzn-query-error', `${code};${status < 500 ? 'Sender' : 'Receiver'}`);
  const name = code.split('.').at(-1) ?? code;
  sendJson(response, status, { __type: `com.amazonaws.sqs#${name}`, message });
}
