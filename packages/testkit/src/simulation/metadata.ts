// What the simulators of all metadata services share: the server, its faults and its record of calls.
import { once } from 'node:events';
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface MetadataReply {
  status: number;
  body: string;
  headers?: Record<string, string>;
}

export function errorPage(status: number): MetadataReply {
  const title = `${status} - ${STATUS_CODES[status] ?? 'Error'}`;
  const body = `<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`;
  return { status, body, headers: { 'Content-Type': 'text/html' } };
}

function send(response: ServerResponse, { status, body, headers }: MetadataReply): void {
  response.writeHead(status, headers).end(body);
}

const ok = (body: string): MetadataReply => ({ status: 200, body });

const namedFaults = {
  /** No answer ever, as for a token beyond the hop limit. */
  hang: () => undefined,
  reset: (response) => void response.socket?.resetAndDestroy(),
  empty: (response) => send(response, ok('')),
  garbage: (response) => send(response, ok('<html>\u0000 Back in 5 minutes \ufffd</html>')),
  /** The connection closes short of the announced length. */
  truncated: (response) => {
    response.writeHead(200, { 'Content-Length': 4096 });
    response.write('{"', () => response.destroy());
  },
  huge: (response) => send(response, ok('x'.repeat(8 * 1024 * 1024))),
} satisfies Record<string, (response: ServerResponse) => void>;

/** A named fault, an HTTP error status, or the exact reply to give. */
export type MetadataFault = keyof typeof namedFaults | number | MetadataReply;

export interface MetadataCall {
  method: string;
  target: string;
  /** When it came in, by `performance.now()`. */
  at: number;
  /** The status, or the fault that took its place. Absent while the answer is held back. */
  answer?: MetadataFault;
}

export interface MetadataProtocol<Details> {
  host?: '127.0.0.1' | '::1';
  /** Sent with every answer. */
  headers: Record<string, string>;
  /** The service's clock, which each answer tells in `Date`. */
  now?: () => number;
  /** What a request is for, what else to record of it, and how a healthy service answers it. */
  route: (
    request: IncomingMessage,
    body: string,
  ) => { target: string; details: Details; answer: () => MetadataReply | Promise<MetadataReply> };
}

export interface MetadataServer<Target extends string, Details> {
  url: string;
  /** Holds until `clearFaults`. A target's own fault comes before one for `all`. */
  fail: (target: Target | 'all', fault: MetadataFault) => void;
  /** Ends every fault. Requests that hang already stay so. */
  clearFaults: () => void;
  calls: (target?: Target) => (MetadataCall & Details)[];
  close: () => Promise<void>;
}

export async function serveMetadata<Target extends string, Details>({
  host = '127.0.0.1',
  headers,
  now = Date.now,
  route,
}: MetadataProtocol<Details>): Promise<MetadataServer<Target, Details>> {
  const faults = new Map<string, MetadataFault>();
  const calls: (MetadataCall & Details)[] = [];

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { target, details, answer } = route(request, await text(request));
    const { method = '' } = request;
    const call: MetadataCall & Details = { method, target, at: performance.now(), ...details };
    calls.push(call);
    response.setHeaders(new Map(Object.entries(headers)));
    const stamp = () => response.setHeader('Date', new Date(now()).toUTCString());

    const fault = faults.get(target) ?? faults.get('all');
    if (fault === undefined) {
      const reply = await answer();
      call.answer = reply.status;
      send(stamp(), reply);
      return;
    }
    call.answer = fault;
    stamp();
    if (typeof fault === 'string') namedFaults[fault](response);
    else send(response, typeof fault === 'number' ? errorPage(fault) : fault);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    url: `http://${host === '::1' ? '[::1]' : host}:${port}`,
    fail: (target, fault) => void faults.set(target, fault),
    clearFaults: () => faults.clear(),
    calls: (target) => calls.filter((call) => target === undefined || call.target === target),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
