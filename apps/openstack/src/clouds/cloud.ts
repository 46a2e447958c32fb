import * as z from 'zod';
import type { Trust } from '../sdk/connections.ts';
import { apiRoot } from '../sdk/urls.ts';
import type { Service } from '../services.ts';
import { authOf, type Auth } from './auth.ts';
import type { Entry } from './entry.ts';
import { isPath } from './tls.ts';

export type { Choice } from './layers.ts';

/** Which of the catalog's endpoints serves a service, unless `override` does. */
export interface EndpointChoice {
  type: string;
  name: string | undefined;
  region: string | undefined;
  /** In order of preference. */
  interfaces: string[];
  override: string | undefined;
}

/** All that it takes to reach one region of one cloud, as plain JSON. */
export interface Cloud extends Trust {
  /** Keystone's v3 root. */
  authUrl: string;
  auth: Auth;
  /** Nova's, which a Node's providerID may name. */
  region: string | undefined;
  services: Record<Service, EndpointChoice>;
  /** A Secret names a certificate that it lacks. That is a fault only if the cloud asks for one. */
  whyNoClientCertificate?: string | undefined;
}

export function cloudFrom(entry: Entry, own?: { password: string | undefined }): Cloud {
  const compute = serviceOf(entry, 'compute');
  return {
    authUrl: authUrlOf(entry),
    auth: authOf(entry, own),
    region: compute.region,
    verify: switchOf(entry, 'verify') !== false && switchOf(entry, 'insecure') !== true,
    services: {
      network: serviceOf(entry, 'network'),
      compute,
      'load-balancer': serviceOf(entry, 'load-balancer'),
    },
  };
}

function authUrlOf({ filled, errorAt }: Entry): string {
  const given = filled('auth_url');
  if (!given) throw errorAt('auth_url', 'auth.auth_url is missing');
  const root = apiRoot('identity', given);
  if (!root) throw errorAt('auth_url', 'auth_url must be an http or https URL');
  return root;
}

function switchOf({ text, errorAt }: Entry, key: string): boolean | undefined {
  const value = text(key);
  if (value === undefined || (key === 'verify' && isPath(value))) return undefined;
  const parsed = z.stringbool().safeParse(value);
  if (!parsed.success) throw errorAt(key, `${key} must be true or false`);
  return parsed.data;
}

function interfacesOf({ list, errorAt }: Entry, prefix: string): string[] {
  const key = [`${prefix}_interface`, 'endpoint_type', 'interface'].find((k) => list(k).length > 0);
  if (!key) return ['public'];
  const interfaces = list(key).map((each) => each.toLowerCase().replace(/url$/, ''));
  if (interfaces.every((each) => ['public', 'internal', 'admin'].includes(each))) return interfaces;
  throw errorAt(key, `${key} must be public, internal or admin`);
}

function serviceOf(entry: Entry, service: Service): EndpointChoice {
  const { filled, text, errorAt } = entry;
  const prefix = service.replace('-', '_');
  const overrideKey = [`${prefix}_endpoint_override`, `${prefix}_endpoint`].find((k) => text(k));
  const override = overrideKey && filled(overrideKey);
  if (overrideKey && !apiRoot(service, override ?? '')) {
    throw errorAt(overrideKey, `${overrideKey} must be an http or https URL`);
  }
  return {
    type: filled(`${prefix}_service_type`) ?? service,
    name: filled(`${prefix}_service_name`),
    region: filled(`${prefix}_region_name`) ?? entry.region,
    interfaces: interfacesOf(entry, prefix),
    override,
  };
}
