import { DeleteMessageBatchCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import * as z from 'zod';
import type { AwsAccess } from '../sdk/access.ts';

export const maxBatchSize = 10;

const message = z
  .object({
    MessageId: z.string(),
    ReceiptHandle: z.string(),
    Body: z.string().default(''),
    Attributes: z.object({ SentTimestamp: z.string().regex(/^\d+$/).transform(Number) }),
  })
  .transform(({ MessageId, ReceiptHandle, Body, Attributes }) => ({
    id: MessageId,
    receipt: ReceiptHandle,
    body: Body,
    sentAt: Attributes.SentTimestamp,
  }));
export type Message = z.infer<typeof message>;

const received = z.object({ Messages: z.array(message).default([]) });
const deleted = z.object({
  Failed: z.array(z.object({ Code: z.string(), SenderFault: z.boolean() })).default([]),
});

export class Queue {
  constructor(
    private readonly aws: AwsAccess,
    private readonly url: string,
  ) {}

  async receive(times: { waitMs: number; hideMs: number }, signal: AbortSignal) {
    const command = new ReceiveMessageCommand({
      QueueUrl: this.url,
      MaxNumberOfMessages: maxBatchSize,
      MessageSystemAttributeNames: ['SentTimestamp'],
      WaitTimeSeconds: times.waitMs / 1000,
      VisibilityTimeout: times.hideMs / 1000,
    });
    const { Messages } = await this.aws.send(
      {
        action: 'sqs:ReceiveMessage',
        Client: SQSClient,
        send: (client, options) => client.send(command, options),
        reply: received,
      },
      signal,
    );
    return Messages;
  }

  /** A message whose receipt has run out comes again, and is deleted then. */
  async delete(receipts: readonly string[], signal: AbortSignal): Promise<void> {
    const Entries = receipts.map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle }));
    const command = new DeleteMessageBatchCommand({ QueueUrl: this.url, Entries });
    const { Failed } = await this.aws.send(
      {
        action: 'sqs:DeleteMessage',
        Client: SQSClient,
        send: (client, options) => client.send(command, options),
        reply: deleted,
      },
      signal,
    );
    const failure = Failed.find(({ SenderFault }) => !SenderFault);
    if (failure) throw new Error(`AWS answered sqs:DeleteMessage with ${failure.Code}`);
  }
}
