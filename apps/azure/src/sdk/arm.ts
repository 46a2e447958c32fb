// What every read from Resource Manager has in common.
import type { HttpClient } from '@azure/core-rest-pipeline';
import type { AccessToken, TokenCredential } from '@azure/identity';
import {
  NoAnswerError,
  type AccountContext,
  type ProbeContext,
  type Probes,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { isAbsence, RefusedError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import { exchange, singleAttempt } from './http.ts';

export interface Session {
  endpoint: string;
  token: AccessToken;
}

export type AzureProbeContext = ProbeContext<AzureSpec, Session>;
export type AzureAccount = AccountContext<AzureSpec, Session>;

type AzureProbes = Probes<AzureSpec, Session>;
export type AzureProbe<Section extends keyof AzureProbes> = AzureProbes[Section];

type ClientClass<Client> = new (
  credential: TokenCredential,
  subscriptionId: string,
  options: typeof singleAttempt & { endpoint: string; httpClient: HttpClient },
) => Client;

interface Read<Client, Result> {
  /** The name of the SDK's operation, for metrics. */
  operation: string;
  Client: ClientClass<Client>;
  /** Makes exactly one HTTP request. */
  send: (client: Client) => Promise<unknown>;
  /** The name of the one resource that is asked for. */
  about?: string;
  /** Made once: zod compiles each schema at its first use. */
  reply: z.ZodType<Result>;
}

/**
 * One request, through the account's limiter. A client is cheap and holds no connection, so each
 * request gets its own: that binds it to the call's signal, which the SDKs drop when they page.
 */
export function read<Client, Result>(
  { call, session, spec }: AzureAccount,
  { operation, Client, send, about, reply }: Read<Client, Result>,
): Promise<Result> {
  const { endpoint, token } = session;
  return call(operation, async (signal) => {
    const httpClient: HttpClient = {
      async sendRequest(request) {
        if (new URL(request.url).origin !== new URL(endpoint).origin) {
          throw new NoAnswerError('Resource Manager gave a link to another host, not followed');
        }
        return exchange('Resource Manager', request, signal);
      },
    };
    const credential = { getToken: () => Promise.resolve(token) };
    const options = { ...singleAttempt, endpoint, httpClient };
    try {
      const answer = await send(new Client(credential, spec.subscriptionId, options));
      if (about !== undefined && !isAbout(about, answer)) throw new Error('another resource');
      return reply.parse(answer);
    } catch (cause) {
      signal.throwIfAborted();
      if (cause instanceof RefusedError || cause instanceof NoAnswerError) throw cause;
      // The SDKs' own parse errors quote the whole body.
      const message = 'Resource Manager answered 200 with something other than what was asked for';
      throw new NoAnswerError(message, { cause });
    }
  });
}

/** Undefined if Resource Manager says that there is no such thing. */
export async function readIfExists<Client, Result>(
  context: AzureProbeContext,
  request: Read<Client, Result>,
): Promise<Result | undefined> {
  try {
    return await read(context, request);
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

export const stateWord = z.string().max(64);

const named = z.object({ name: z.string().optional() });

/** A reply with another name is not about this resource. A child's may start with its parent's. */
function isAbout(name: string, reply: unknown): boolean {
  const given = named.parse(reply).name ?? name;
  return given.split('/').at(-1)?.toLowerCase() === name.toLowerCase();
}

export const provisioned = z.object({ provisioningState: stateWord });

export type Provisioned = z.infer<typeof provisioned>;
