import { listSome, NoAnswerError } from '@bellwether/core/provider';
import openStackClient from 'openstack-client/lib/util.js';
import * as z from 'zod';
import type { Cloud, EndpointChoice } from '../clouds/cloud.ts';
import { NoEndpointError } from '../failures.ts';
import type { Service } from '../services.ts';
import { apiRoot } from './urls.ts';

const endpoint = z
  .object({
    interface: z.string().default('public'),
    region_id: z.string().nullish(),
    region: z.string().nullish(),
    url: z.string(),
  })
  .transform((each) => ({ ...each, region: each.region_id ?? each.region ?? '' }));

/** An endpoint that can't be read is undefined, so that it troubles only those who need it. */
export const catalogSchema = z.array(
  z.object({
    type: z.string().nullish(),
    name: z.string().nullish().catch(undefined),
    endpoints: z.array(endpoint.optional().catch(undefined)).nullish(),
  }),
);
export type Catalog = z.infer<typeof catalogSchema>;

interface Scope {
  cloud: Cloud;
  catalog: Catalog;
  projectId?: string | undefined;
}

/** Where a service's API starts. Throws a NoEndpointError. */
export function rootOf(service: Service, scope: Scope): string {
  try {
    return resolveRoot(service, scope);
  } catch (error) {
    // Octavia alone is optional. A catalog that lacks Neutron too was read with a wrong scope.
    if (error instanceof NoEndpointError && service === 'load-balancer' && hasNeutron(scope)) {
      throw new NoEndpointError(service, error.message, true);
    }
    throw error;
  }
}

function hasNeutron(scope: Scope): boolean {
  try {
    resolveRoot('network', scope);
    return true;
  } catch {
    return false;
  }
}

function resolveRoot(service: Service, { cloud, catalog, projectId }: Scope): string {
  const url = cloud.services[service].override ?? lookUp(service, cloud.services[service], catalog);
  const root = apiRoot(service, url, projectId);
  if (root) return root;
  throw new NoEndpointError(service, `the ${service} endpoint is not an http or https URL`);
}

function lookUp(service: Service, choice: EndpointChoice, catalog: Catalog): string {
  const { type, name, region, interfaces } = choice;
  // The library looks at the first entry of a type only, and a catalog may have one for each region.
  const listed = catalog
    // As for keystoneauth, an entry without a name has any name.
    .filter((entry) => entry.type === type && (!name || !entry.name || entry.name === name))
    .flatMap((entry) => entry.endpoints ?? []);
  const endpoints = listed.filter((each) => each !== undefined);
  for (const face of interfaces) {
    try {
      return openStackClient.endpoint({ catalog: [{ type, endpoints }] }, type, face, region);
    } catch {
      // The next interface may have one.
    }
  }
  if (endpoints.length < listed.length) {
    throw new NoAnswerError(`the catalog's ${type} endpoints were not understood`);
  }
  const offered = [...new Set(endpoints.map((each) => `${each.interface} in ${each.region}`))];
  const where = region === undefined ? '' : ` in region ${region}`;
  const why = catalog.length === 0 ? '; it is empty, as when clouds.yaml names no project' : '';
  throw new NoEndpointError(
    service,
    offered.length === 0
      ? `the catalog has no ${type} service${name ? ` named ${name}` : ''}${why}`
      : `the catalog has no ${interfaces.join(' or ')} ${type} endpoint${where}, only ${listSome(offered)}`,
  );
}
