import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { misbehaveOnWire, type WireFault } from '@bellwether/testkit';
import { sendEksError } from './services/eks.ts';
import { ApiError, errorXml, resultXml, type Call } from './protocol.ts';
import { sendSqsError } from './services/sqs.ts';

export type Fault =
  /** An error, whose text holds a new request ID each time. `retryAfter` is the header's value. */
  | { kind: 'status'; status: number; code?: string; retryAfter?: number | string }
  /** As each service does it: EC2 with 503 RequestLimitExceeded, the others with 400 Throttling. */
  | { kind: 'throttle'; retryAfter?: number | string }
  /** For EC2: empty pages, each with a token for another. */
  | { kind: 'endlessPaging' }
  | WireFault;

export function send(response: ServerResponse, status: number, xml: string): void {
  response.writeHead(status, { 'content-type': 'text/xml', 'x-amzn-requestid': randomUUID() });
  response.end(xml);
}

export function sendError(
  response: ServerResponse,
  service: Call['service'],
  error: ApiError,
): void {
  if (service === 'sqs') sendSqsError(response, error);
  else if (service === 'eks') sendEksError(response, error);
  else send(response, error.status, errorXml(service, error));
}

/** EC2's code, and that of the other services. */
const defaultCodes: Record<number, [string, string]> = {
  401: ['AuthFailure', 'InvalidClientTokenId'],
  403: ['UnauthorizedOperation', 'AccessDenied'],
  429: ['RequestLimitExceeded', 'Throttling'],
  503: ['Unavailable', 'ServiceUnavailable'],
};

export function misbehave(fault: Fault, call: Call, response: ServerResponse, foreignUrl: string) {
  const isEc2 = call.service === 'ec2';
  switch (fault.kind) {
    case 'throttle': {
      const [status, code] = isEc2 ? [503, 'RequestLimitExceeded'] : [400, 'Throttling'];
      misbehave({ ...fault, kind: 'status', status, code }, call, response, foreignUrl);
      break;
    }
    case 'status': {
      const { status, retryAfter } = fault;
      const code = fault.code ?? defaultCodes[status]?.[isEc2 ? 0 : 1] ?? 'InternalFailure';
      const text = `The request could not be served. Request ID: ${randomUUID()}`;
      if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
      sendError(response, call.service, new ApiError(status, code, text));
      break;
    }
    case 'endlessPaging': {
      const empty = { vpcSet: [], subnetSet: [], securityGroupInfo: [], reservationSet: [] };
      send(response, 200, resultXml('ec2', call.operation, { ...empty, nextToken: randomUUID() }));
      break;
    }
    default:
      misbehaveOnWire(fault, response, { format: 'xml', foreignUrl });
  }
}
