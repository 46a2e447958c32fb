// What the people who run the real OpenStack can do to it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { inject } from 'vitest';

export const site = inject('openstack');

export const urls = {
  identity: site.endpoints.keystone.url,
  network: `${site.endpoints.neutron.url}/v2.0`,
  loadBalancer: `${site.endpoints.octavia.url}/v2/lbaas`,
  compute: site.endpoints.nova.url,
  image: `${site.endpoints.glance.url}/v2`,
};

export const unique = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`;

/** Makes things one after the other, as SQLite prefers. */
export async function several(count, make) {
  const made = [];
  while (made.length < count) made.push(await make());
  return made;
}

async function send(method, url, body, headers) {
  const isBytes = body instanceof Uint8Array;
  const response = await fetch(url, {
    method,
    headers: { 'content-type': `application/${isBytes ? 'octet-stream' : 'json'}`, ...headers },
    body: isBytes ? body : JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url} gave ${response.status}: ${text}`);
  return { headers: response.headers, json: text === '' ? undefined : JSON.parse(text) };
}

export const revoke = (token) =>
  admin.call('DELETE', `${urls.identity}/auth/tokens`, undefined, { 'x-subject-token': token });

/** A client that shares no code with the one under test. */
export async function signIn({ name, password }, projectName) {
  const domain = { id: 'default' };
  const { headers } = await send('POST', `${urls.identity}/auth/tokens`, {
    auth: {
      identity: { methods: ['password'], password: { user: { name, password, domain } } },
      scope: { project: { name: projectName, domain } },
    },
  });
  const token = headers.get('x-subject-token');
  const call = async (method, url, body, more) =>
    (await send(method, url, body, { 'x-auth-token': token, ...more })).json;
  /** `create(urls.network, 'router', {…})` resolves with the new router. */
  const create = async (api, kind, fields, more) =>
    (await call('POST', `${api}/${kind}s`, { [kind]: fields }, more))[kind];
  return { token, call, create };
}

export const admin = await signIn({ name: 'admin', password: site.password }, 'admin');

async function roleId(name) {
  const { roles } = await admin.call('GET', `${urls.identity}/roles?name=${name}`);
  return (roles[0] ?? (await admin.create(urls.identity, 'role', { name }))).id;
}

export async function createUser(project, roles) {
  const login = { name: unique('user'), password: unique('password') };
  const { id } = await admin.create(urls.identity, 'user', { ...login, domain_id: 'default' });
  const grant = async (role) =>
    admin.call(
      'PUT',
      `${urls.identity}/projects/${project.id}/users/${id}/roles/${await roleId(role)}`,
    );
  for (const role of roles) await grant(role);
  return { id, ...login, grant };
}

/** Takes a service out of the catalog, and resolves with a function that adds it again. */
export async function unregister(type) {
  const { services } = await admin.call('GET', `${urls.identity}/services?type=${type}`);
  const [{ id, name }] = services;
  const { endpoints } = await admin.call('GET', `${urls.identity}/endpoints?service_id=${id}`);
  await admin.call('DELETE', `${urls.identity}/services/${id}`);

  async function register() {
    const service = await admin.create(urls.identity, 'service', { name, type });
    for (const { url, region_id, interface: kind } of endpoints) {
      const fields = { url, region_id, interface: kind, service_id: service.id };
      await admin.create(urls.identity, 'endpoint', fields);
    }
  }
  let registered;
  return () => (registered ??= register());
}

const TABLES = {
  network: ['neutron', 'networks', 'id'],
  router: ['neutron', 'routers', 'id'],
  loadBalancer: ['octavia', 'load_balancer', 'id'],
  listener: ['octavia', 'listener', 'id'],
  pool: ['octavia', 'pool', 'id'],
  member: ['octavia', 'member', 'id'],
  server: ['nova', 'instances', 'uuid'],
};

const RUN_SQL = `
import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=30) as database:
    assert database.execute(sys.argv[2], json.loads(sys.argv[3])).rowcount == 1, 'no such row'`;

/** Writes to a resource's row what an agent or a worker would, had we any. */
export function force(kind, { id }, columns) {
  const [service, table, key] = TABLES[kind];
  const assignments = Object.keys(columns).map((column) => `${column} = ?`);
  execFileSync(site.python, [
    '-c',
    RUN_SQL,
    join(site.dir, `${service}.db`),
    `update ${table} set ${assignments.join(', ')} where ${key} = ?`,
    JSON.stringify([...Object.values(columns), id]),
  ]);
}
