import { messageOf, type Context, type MetadataReply } from '@bellwether/core/provider';
import { ImdsTokens, type Transport } from './imds-tokens.ts';

export type Reader = Pick<Imds, 'read'>;

function explainNoRoute(error: unknown): never {
  if (!(error instanceof Error && 'code' in error && error.code === 'ENETUNREACH')) throw error;
  const advice = 'Give --metadata-ipv6 on a node that has only IPv6, and not on one without';
  throw new Error(`${messageOf(error)}. ${advice}`, { cause: error });
}

/** EC2 instance metadata: IMDSv2 where a token can be had, else IMDSv1. */
export class Imds {
  readonly #transport: Transport;
  readonly #tokens: ImdsTokens;

  constructor(transport: Transport, context: Context) {
    this.#transport = transport;
    this.#tokens = new ImdsTokens(transport, context);
  }

  /** The text of an item under `/latest/meta-data/`, or undefined if EC2 says there is none. */
  async read(item: string, signal: AbortSignal): Promise<string | undefined> {
    const { status, body } = await this.#getWithValidToken(item, signal).catch(explainNoRoute);
    if (status === 200) return body;
    if (status === 404) return undefined;
    throw new Error(`${item} answered HTTP ${status}${this.#advice(status)}`);
  }

  async #getWithValidToken(item: string, signal: AbortSignal): Promise<MetadataReply> {
    const token = await this.#tokens.current();
    const reply = await this.#get(item, token, signal);
    if (reply.status !== 401) return reply;

    const replacement = await this.#tokens.replace(token);
    if (replacement === undefined && token === undefined) return reply;
    const retried = await this.#get(item, replacement, signal);
    if (retried.status === 401 && replacement !== undefined) this.#tokens.distrust(replacement);
    return retried;
  }

  #get(item: string, token: string | undefined, signal: AbortSignal): Promise<MetadataReply> {
    const headers = token === undefined ? undefined : { 'X-aws-ec2-metadata-token': token };
    return this.#transport.request({ path: `/latest/meta-data/${item}`, headers, signal });
  }

  #advice(status: number): string {
    if (status === 403) return ". Check that the instance's metadata endpoint is enabled";
    const { problem } = this.#tokens;
    if (status !== 401 || problem === undefined) return '';
    return `, and no IMDSv2 token could be had (${problem}). Run the agent on the host's network, or raise the instance's metadata hop limit`;
  }
}
