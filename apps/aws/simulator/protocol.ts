// The query protocol: form parameters in, XML out. EC2 has a dialect of its own.
import { randomUUID } from 'node:crypto';
import type { AccessKey, Cloud, Resources, Tagged } from './cloud.ts';

export const services = {
  ec2: { version: '2016-11-15', iam: 'ec2' },
  autoscaling: { version: '2011-01-01', iam: 'autoscaling' },
  elb: { version: '2012-06-01', iam: 'elasticloadbalancing' },
  elbv2: { version: '2015-12-01', iam: 'elasticloadbalancing' },
  eks: { version: '2017-11-01', iam: 'eks' },
  sts: { version: '2011-06-15', iam: 'sts' },
  sqs: { version: '2012-11-05', iam: 'sqs' },
};
export type Service = keyof typeof services;

export interface Call {
  /** `elsewhere` is the host that a foreign redirect points to. */
  service: Service | 'elsewhere' | 'unknown';
  /** The action, such as `DescribeInstances`. */
  operation: string;
  /** The ID of the account that the access key belongs to. */
  scope: string;
}

export interface Query {
  params: URLSearchParams;
  cloud: Cloud;
  key: AccessKey;
  /** Those of the caller's account, in the region that the request was signed for. */
  resources: Resources;
  pageSize: number;
}

type Xml = string | number | undefined | Xml[] | Elements;
export interface Elements {
  [name: string]: Xml;
}
export type Actions = Record<string, (query: Query) => Elements>;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The values of `prefix.1`, `prefix.2` and so on. */
export function listParam(params: URLSearchParams, prefix: string): string[] {
  return [...params]
    .filter(
      ([name]) => name.startsWith(`${prefix}.`) && /^\d+$/.test(name.slice(prefix.length + 1)),
    )
    .map(([, value]) => value);
}

export function pageOf<Item>(all: Item[], token: string | null, size: number) {
  const start = Number(atob(token ?? ''));
  const next = start + size < all.length ? btoa(String(start + size)) : undefined;
  return { page: all.slice(start, start + size), next };
}

export const tagsOf = ({ tags = {} }: Tagged) =>
  Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function render(value: Xml, itemTag: string): string {
  if (typeof value !== 'object') return String(value).replace(/[&<>]/g, (c) => entities[c] ?? c);
  const children = Array.isArray(value)
    ? value.map((item) => [itemTag, item] as const)
    : Object.entries(value);
  return children
    .filter(([, child]) => child !== undefined)
    .map(([tag, child]) => `<${tag}>${render(child, itemTag)}</${tag}>`)
    .join('');
}

const PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n';

export function resultXml(service: Service, action: string, result: Elements): string {
  const { iam, version } = services[service];
  const root = (content: string) =>
    `<${action}Response xmlns="http://${iam}.amazonaws.com/doc/${version}/">${content}</${action}Response>\n`;
  if (service === 'ec2')
    return PROLOG + root(render({ requestId: randomUUID(), ...result }, 'item'));
  const ResponseMetadata = { RequestId: randomUUID() };
  return root(render({ [`${action}Result`]: result, ResponseMetadata }, 'member'));
}

export function errorXml(service: Call['service'], { status, code, message }: ApiError): string {
  const error = { Code: code, Message: message };
  if (service === 'ec2') {
    return PROLOG + render({ Response: { Errors: { Error: error }, RequestID: randomUUID() } }, '');
  }
  const Type = status < 500 ? 'Sender' : 'Receiver';
  return render({ ErrorResponse: { Error: { Type, ...error }, RequestId: randomUUID() } }, '');
}
