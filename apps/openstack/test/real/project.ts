import { admin, createUser, force, signIn, site, unique, urls } from './operator.ts';
import { createServer } from './servers.ts';

/** A new project, with a member who creates things in it. */
export async function createProject() {
  const fields = { name: unique('project'), domain_id: 'default' };
  const project = await admin.create(urls.identity, 'project', fields);
  const member = await createUser(project, ['member', 'load-balancer_member']);
  const client = await signIn(member, project.name);
  let subnetCount = 0;

  /** An entry of clouds.yaml. */
  const cloudWith = (auth, more) => ({
    auth: { auth_url: urls.identity, ...auth },
    region_name: site.region,
    ...more,
  });

  return {
    id: project.id,
    name: project.name,
    member,
    client,
    cloudWith,
    cloudOf: ({ name, password } = member, auth = {}, more = {}) =>
      cloudWith(
        {
          username: name,
          password,
          user_domain_name: 'Default',
          project_id: project.id,
          ...auth,
        },
        more,
      ),
    createUser: (roles) => createUser(project, roles),
    /** It gets all the roles of its user. */
    async createApplicationCredential(user = member) {
      const { create } = await signIn(user, project.name);
      const fields = { name: unique('credential') };
      return create(`${urls.identity}/users/${user.id}`, 'application_credential', fields);
    },
    createNetwork: (name = unique('network')) => client.create(urls.network, 'network', { name }),
    createSubnet: (network) =>
      client.create(urls.network, 'subnet', {
        network_id: network.id,
        ip_version: 4,
        cidr: `10.0.${subnetCount++}.0/24`,
      }),
    createRouter: (name = unique('router')) => client.create(urls.network, 'router', { name }),
    /** With no worker, Octavia would leave it PENDING_CREATE. */
    async createLoadBalancer(subnet, { name = unique('balancer'), tags } = {}) {
      const fields = { name, tags, vip_subnet_id: subnet.id };
      const balancer = await client.create(urls.loadBalancer, 'loadbalancer', fields);
      force('loadBalancer', balancer, { provisioning_status: 'ACTIVE' });
      return balancer;
    },
    createServer: (name, more) => createServer(client, name, more),
  };
}

/** A project with one of each resource, all ready, and the sections of a check that names them. */
export async function createStockedProject() {
  const project = await createProject();
  const network = await project.createNetwork();
  const subnet = await project.createSubnet(network);
  const [router, loadBalancer, server] = await Promise.all([
    project.createRouter(),
    project.createLoadBalancer(subnet),
    project.createServer(),
  ]);
  const sections = {
    network: { id: network.id },
    subnets: { ids: [subnet.id] },
    router: { id: router.id },
    loadBalancer: { id: loadBalancer.id },
    servers: { ids: [server.id] },
  };
  return { ...project, network, subnet, router, loadBalancer, server, sections };
}
