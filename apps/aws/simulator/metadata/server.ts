import type { IncomingMessage } from 'node:http';
import { errorPage, serveMetadata, type MetadataServer } from '@bellwether/testkit';
import { renderItem, type Instance, type Item, type SpotAction } from './instance.ts';
import { Sessions } from './sessions.ts';

const warningMs: Record<SpotAction, number> = { terminate: 120_000, stop: 120_000, hibernate: 0 };

export interface MetadataOptions {
  /** The instance's `HttpTokens` setting; by default `required`. */
  tokens?: 'required' | 'optional';
  host?: '127.0.0.1' | '::1';
  now?: () => number;
}

/** A call is for `token`, an item under `/latest/meta-data/`, or else its whole path. */
type Server = MetadataServer<Item | 'token', { token: string | undefined }>;

export interface MetadataSimulator extends Server {
  /** Change it to change the answers. */
  instance: Instance;
  /** Issues a spot interruption with EC2's warning time, and returns its deadline. */
  interrupt: (action?: SpotAction) => Date;
  withdraw: () => void;
  expireTokens: () => void;
}

/** The EC2 instance metadata service of one Spot Instance, on loopback. */
export async function startMetadataSimulator({
  tokens = 'required',
  host,
  now = Date.now,
}: MetadataOptions = {}): Promise<MetadataSimulator> {
  const instance: Instance = { id: 'i-0123456789abcdef0', scheduledEvents: [] };
  const sessions = new Sessions(now);

  function answer(request: IncomingMessage, target: string, token: string | undefined) {
    if (target === 'token') return sessions.open(request);
    if (request.method !== 'GET' && request.method !== 'HEAD') return errorPage(405);
    // A request that carries a token is held to IMDSv2 even where tokens are optional.
    const allowed = token === undefined ? tokens === 'optional' : sessions.isValid(token);
    if (!allowed) return errorPage(401);
    const body = renderItem(instance, target);
    return body === undefined ? errorPage(404) : { status: 200, body };
  }

  const server: Server = await serveMetadata({
    host,
    now,
    headers: { 'Content-Type': 'text/plain', Server: 'EC2ws' },
    route(request) {
      const { url = '' } = request;
      const target =
        url === '/latest/api/token' ? 'token' : url.replace(/^\/latest\/meta-data\//, '');
      const token = request.headersDistinct['x-aws-ec2-metadata-token']?.[0];
      return { target, details: { token }, answer: () => answer(request, target, token) };
    },
  });

  return {
    ...server,
    instance,
    interrupt(action = 'terminate') {
      const time = new Date(Math.floor(now() / 1000) * 1000 + warningMs[action]);
      instance.interruption = { action, time };
      return time;
    },
    withdraw() {
      delete instance.interruption;
    },
    expireTokens: () => sessions.expireAll(),
  };
}
