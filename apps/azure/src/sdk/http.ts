// One HTTP exchange with Azure: a bounded JSON reply, or one of the errors of failures.ts.
import {
  createDefaultHttpClient,
  type PipelineRequest,
  type PipelineResponse,
} from '@azure/core-rest-pipeline';
import {
  agentFor,
  NoAnswerError,
  parseJson,
  parseRetryAfter,
  withBoundedReply,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { RefusedError, type Refusal, type Service } from '../failures.ts';

/** Resource Manager's own limit on a reply. */
const MAX_REPLY_MIB = 8;

export const network = createDefaultHttpClient();

/** Core retries, with the account's limiter in hand; and credentials follow no redirect. */
export const singleAttempt = {
  retryOptions: { maxRetries: 0 },
  redirectOptions: { maxRetries: 0 },
  userAgentOptions: { userAgentPrefix: 'bellwether' },
};

const errorCode = z.string().regex(/^[\w.]{1,80}$/);
const words = z.string().catch('');

const errorBodies: Record<Service, z.ZodType<Pick<Refusal, 'code' | 'detail'>>> = {
  'Resource Manager': z
    .object({ error: z.object({ code: errorCode, message: words }) })
    .transform(({ error }) => ({ code: error.code, detail: error.message })),
  // OAuth requires `error` alone, and Entra's number stands in either of the others.
  'Entra ID': z
    .object({
      error: errorCode.optional().catch(undefined),
      error_codes: z.array(z.int()).catch([]),
      error_description: words,
    })
    .transform(({ error, error_codes: [listed], error_description: description }) => {
      const number = listed ?? /^AADSTS(\d{1,10})\b/.exec(description)?.[1];
      // A gateway's `{"error": "Forbidden"}` is none of OAuth's words.
      const word = error?.endsWith('_client') ? error : undefined;
      return {
        code: number === undefined ? word : `AADSTS${number}`,
        detail: description.replace(/^AADSTS\d+: /, ''),
      };
    }),
};

export const notAsked = () =>
  new NoAnswerError('Resource Manager answered 200 with something other than what was asked for');

export const notJson = (service: Service) =>
  new NoAnswerError(`${service} answered 200 with something other than a JSON object`);

/** A reply of 200, whose body is not read yet. */
export async function fetchOk(
  service: Service,
  request: PipelineRequest,
  signal: AbortSignal,
): Promise<PipelineResponse> {
  const response = await fetchBounded(service, request, signal);
  const { status, headers } = response;
  if (status !== 200) {
    const said = parseJson(response.bodyAsText ?? '', errorBodies[service]);
    const retryAfterMs = parseRetryAfter(headers.get('retry-after'), Date.now());
    throw new RefusedError({ service, status, retryAfterMs, ...said });
  }
  // An SDK parses a body only if this says that it is JSON.
  headers.set('content-type', 'application/json');
  return response;
}

export async function exchange(
  service: Service,
  request: PipelineRequest,
  signal: AbortSignal,
): Promise<{ response: PipelineResponse; body: object }> {
  const response = await fetchOk(service, request, signal);
  const body = parseJson(response.bodyAsText ?? '', z.unknown());
  if (typeof body !== 'object' || body === null) throw notJson(service);
  return { response, body };
}

async function fetchBounded(
  service: Service,
  request: PipelineRequest,
  signal: AbortSignal,
): Promise<PipelineResponse> {
  // The SDK's decompression never ends when a connection drops halfway.
  request.headers.delete('accept-encoding');
  const destination = `${service} at ${new URL(request.url).host}`;
  const bounds = { sender: service, destination, maxMiB: MAX_REPLY_MIB, signal };
  return withBoundedReply(bounds, async (read) => {
    const { readableStreamBody, ...response } = await network.sendRequest({
      ...request,
      agent: agentFor(request.url),
      abortSignal: signal,
      streamResponseStatusCodes: new Set([Infinity]),
    });
    const body = await read(readableStreamBody as AsyncIterable<Buffer>);
    return { ...response, request, bodyAsText: new TextDecoder().decode(body) };
  });
}
