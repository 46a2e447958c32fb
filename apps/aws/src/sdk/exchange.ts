// Turns what an SDK returns or throws into parsed data, or one of the errors of failures.ts.
import { NoAnswerError, parseRetryAfter } from '@bellwether/core/provider';
import * as z from 'zod';
import { ClockSkewError, RefusedError } from '../failures.ts';
import { awsClock } from './http.ts';

const clockOffsetMs = () => awsClock.now() - Date.now();

export const toLocalTime = (awsTime: Date): number => awsTime.getTime() - clockOffsetMs();

/** Sends once more, with AWS's time, if ours was refused. */
export async function onAwsTime<T>(send: (clockOffsetMs: number) => Promise<T>): Promise<T> {
  try {
    return await send(clockOffsetMs());
  } catch (error) {
    if (!(error instanceof ClockSkewError)) throw error;
    return send(clockOffsetMs());
  }
}

const errorCode = z.string().regex(/^[\w.]{1,80}$/);

const answered = z.object({
  message: z.string().optional().catch(undefined),
  $response: z.object({ statusCode: z.int(), headers: z.record(z.string(), z.unknown()) }),
  Error: z.object({ Code: errorCode, Message: z.string().optional() }).optional().catch(undefined),
});

const garbage = (action: string) =>
  new NoAnswerError(`the reply to ${action} was not what AWS sends`);

export function translate(action: string, error: unknown): unknown {
  const { data } = answered.safeParse(error);
  if (!data) return error;
  const { statusCode: status, headers } = data.$response;
  if (status < 300) return garbage(action);
  const retryAfter = z.string().safeParse(headers['retry-after']).data;
  // EKS names the error in a header, where a URL may follow it.
  const [inHeader] = z.string().catch('').parse(headers['x-amzn-errortype']).split(':');
  const { Code, Message } = data.Error ?? {
    Code: errorCode.safeParse(inHeader).data,
    Message: inHeader ? data.message : undefined,
  };
  return new RefusedError({
    action,
    status,
    code: Code,
    detail: Message,
    retryAfterMs: parseRetryAfter(retryAfter, Date.now()),
  });
}

/**
 * The SDK reads an empty body, or any well-formed page, as a result with no fields. So `reply` must
 * require its list, which AWS sends even when it is empty: else garbage would read as "not found".
 */
export async function exchange<T>(
  action: string,
  reply: z.ZodType<T>,
  send: (clockOffsetMs: number) => Promise<unknown>,
): Promise<T> {
  const output = await onAwsTime(send).catch((error: unknown) => {
    throw translate(action, error);
  });
  const result = reply.safeParse(output);
  if (!result.success) throw garbage(action);
  return result.data;
}
