import type { AccountContext, Probe, ProbeContext, SectionOf } from '@bellwether/core/provider';
import type * as z from 'zod';
import type { Keys } from '../credentials.ts';
import type { AwsSpec } from '../kind.ts';
import { exchange } from './exchange.ts';
import { handle } from './http.ts';

export type AwsAccount = AccountContext<AwsSpec, Session>;
export type AwsContext = ProbeContext<AwsSpec, Session>;
export type AwsProbe<Section extends SectionOf<AwsSpec>> = Probe<
  NonNullable<AwsSpec[Section]>,
  AwsSpec,
  Session
>;

export const clientOptions = (region: string) => ({
  region,
  requestHandler: { handle },
  // Core retries, with the account's limiter in hand.
  maxAttempts: 1,
  retryMode: 'standard',
  // A profile's `auto` would ask the metadata service.
  defaultsMode: 'standard' as const,
  userAgentAppId: 'bellwether',
  // Else SQS goes to the host in a queue's URL, whatever endpoint, FIPS or dual-stack is set.
  useQueueUrlAsEndpoint: false,
});

export interface SdkClient {
  config: { systemClockOffset: number };
}

export interface Request<Client extends SdkClient, Reply> {
  /** As a policy names it: `ec2:DescribeVpcs`. */
  action: string;
  Client: new (options: ReturnType<typeof clientOptions> & { credentials: Keys }) => Client;
  send: (client: Client, options: { abortSignal: AbortSignal }) => Promise<unknown>;
  reply: z.ZodType<Reply>;
}

/** One set of keys in one region, with clients made on first use. */
export class Session {
  readonly #clients = new Map<unknown, SdkClient>();

  constructor(
    private readonly region: string,
    private readonly keys: Keys,
  ) {}

  send<Client extends SdkClient, Reply>(
    { action, Client, send, reply }: Request<Client, Reply>,
    abortSignal: AbortSignal,
  ): Promise<Reply> {
    // A copy, since the SDK writes to the keys that it is given.
    const client =
      (this.#clients.get(Client) as Client | undefined) ??
      new Client({ ...clientOptions(this.region), credentials: { ...this.keys } });
    this.#clients.set(Client, client);
    return exchange(action, reply, (clockOffsetMs) => {
      client.config.systemClockOffset = clockOffsetMs;
      return send(client, { abortSignal });
    });
  }
}

export const read = <Client extends SdkClient, Reply>(
  { call, session }: AwsAccount,
  request: Request<Client, Reply>,
): Promise<Reply> => call(request.action, (signal) => session.send(request, signal));
