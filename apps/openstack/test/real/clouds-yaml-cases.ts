// What openstacksdk can read. A case has the entry `a` of clouds.yaml, and may have more.
const auth_url = 'https://keystone.test/v3';
const user = { auth_url, username: 'u', password: 'p' };
const auth = { ...user, user_domain_name: 'U', project_name: 'P', project_domain_name: 'D' };
const beside = (keys) => ({ entry: { auth, ...keys } });
const within = (keys, outer) => ({ entry: { auth: keys, ...outer } });
const file = (entry) => ({ clouds: { a: entry } });
const profile = (entry) => ({ 'public-clouds': { vendor: entry } });
const withProfile = (entry, vendor, more) => ({
  entry: { profile: 'vendor', ...entry },
  files: { '.config/openstack/clouds-public.yaml': profile(vendor) },
  ...more,
});
const asVariables = (keys) =>
  Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [`OS_${key.toUpperCase()}`, value]),
  );
const openrc = (keys) => ({ cloud: 'envvars', env: asVariables({ ...auth, ...keys }) });
const credential = { application_credential_id: 'c', application_credential_secret: 's' };
const regions = ['One', { name: 'Two', values: { interface: 'admin', auth: { username: 'two' } } }];

export const same = {
  plain: beside({}),
  'all beside auth': { entry: auth },
  'a user before auth': { entry: { username: 'outer', password: 'o', auth } },
  'a user and a URL after auth': beside({ username: 'outer', auth_url: 'https://outer.test/v3' }),
  'an ID beside a name': beside({ project_id: 'id', user_id: 'uid' }),
  'tenant_name beside project_name': beside({ tenant_name: 'T' }),
  user_name: within({ auth_url, user_name: 'u', password: 'p', domain_id: 'd', project_id: 'i' }),
  dashes: { entry: { auth: { ...user, 'project-name': 'P', 'domain-name': 'D' } } },
  'domain_id and user_domain_name': within({ ...auth, domain_id: 'd' }),
  'domain_name and user_domain_name': within({ ...auth, domain_name: 'other' }),
  default_domain_id: beside({ default_domain_id: 'd' }),
  'default_domain_id for v3password': beside({ default_domain_id: 'd', auth_type: 'v3password' }),
  default_domain_name: within({ ...user, project_name: 'P', default_domain_name: 'D' }),
  'system_scope and a project': within({ ...auth, system_scope: 'all' }),
  auth_token: within({ auth_url, auth_token: 't', project_id: 'i' }, { auth_type: 'token' }),
  'a credential': within({ auth_url, ...credential }, { auth_type: 'v3applicationcredential' }),
  'a credential beside a password': beside(credential),
  auth_plugin: beside({ auth_plugin: 'token' }),
  'endpoint_type and interface': beside({ endpoint_type: 'admin', interface: 'internal' }),
  'a list of interfaces': beside({ interface: ['internal', 'public'], region_name: 'Two' }),
  "a service's interface": beside({
    network_endpoint_type: 'admin',
    compute_interface: 'internal',
  }),
  "a service's region": beside({ region_name: 'One', load_balancer_region_name: 'Two' }),
  "a service's type": beside({ compute_service_type: 'compute_legacy' }),
  "a service's name": beside({ compute_service_name: 'second' }),
  "a service's endpoint": beside({ network_endpoint: 'https://n.test' }),
  'endpoint and override': beside({
    network_endpoint_override: 'https://o.test',
    network_endpoint: 'https://n.test',
  }),
  braces: within(
    { ...auth, auth_url: 'https://{site}/{region_name}/v3' },
    {
      region_name: 'Two',
      site: 'a.test',
      compute_endpoint_override: 'https://{site}/{region_name}',
    },
  ),
  'region_name with commas': beside({ region_name: 'Two,One' }),
  'region_name as a list': beside({ region_name: ['Two', 'One'] }),
  'regions and region_name': beside({ regions, region_name: 'Two' }),
  "a region's values": { ...beside({ regions }), region: 'Two' },
  'a profile': withProfile(
    { auth: { ...auth, auth_url: undefined } },
    { auth: { auth_url, username: 'v' }, interface: 'admin', regions: ['Two', 'One'] },
  ),
  'a profile under cloud': withProfile({ auth, profile: undefined, cloud: 'vendor' }, { regions }),
  "a profile's region": withProfile({ auth }, { regions }, { region: 'Two' }),
  "region_name over a profile's regions": withProfile({ auth, region_name: 'Two' }, { regions }),
  "nothing over a profile's key": withProfile(
    { auth: { ...auth, project_id: '' } },
    { auth: { project_id: 'v' } },
  ),
  'secure.yaml': {
    ...beside({ interface: 'admin' }),
    files: {
      '.config/openstack/secure.yml': file({ auth: { password: 's' }, region_name: 'Two' }),
    },
  },
  'secure.yaml beside auth': {
    ...beside({}),
    files: { '.config/openstack/secure.yaml': file({ password: 's' }) },
  },
  'secure.yaml alone': { files: { '.config/openstack/secure.yaml': file({ auth }) } },
  'a home beside XDG_CONFIG_HOME': { ...beside({}), env: { XDG_CONFIG_HOME: '~/empty' } },
  XDG_CONFIG_DIRS: {
    files: { 'site/openstack/clouds.json': file({ auth }) },
    env: { XDG_CONFIG_DIRS: '~/site' },
  },
  'secure.yaml in two places': {
    files: {
      'other/clouds.yaml': file({ auth }),
      'other/secure.yaml': file({ auth: { password: 'beside' } }),
      '.config/openstack/secure.yaml': file({ auth: { password: 'home' } }),
    },
    env: { OS_CLIENT_CONFIG_FILE: '~/other/clouds.yaml' },
  },
  "variables beside a file's cloud": {
    ...beside({}),
    env: asVariables({ ...auth, password: 'e', project_name: 'E', region_name: 'Two' }),
  },
  cacert: beside({ cacert: '~/ca.pem' }),
  'verify as a path': beside({ verify: '$HOME/ca.pem' }),
  insecure: beside({ insecure: true, cacert: '~/ca.pem' }),
  'cert and key': beside({ cert: '~/cert.pem', key: '~/key.pem' }),
  'cert with its key': beside({ cert: '~/both.pem' }),
  openrc: openrc({ region_name: 'Two', interface: 'admin', identity_api_version: '3' }),
  'an older openrc': openrc({ tenant_id: 'i', endpoint_type: 'internalURL', region: 'x' }),
  'an openrc with a credential': {
    cloud: 'envvars',
    env: asVariables({ auth_url, auth_type: 'v3applicationcredential', ...credential }),
  },
  'an openrc with certificates': openrc({
    cacert: '~/ca.pem',
    cert: '~/cert.pem',
    key: '~/key.pem',
  }),
  OS_CLOUD_NAME: { ...openrc({ cloud_name: 'mine', cloud: 'mine' }), cloud: 'mine' },
  'OS_INSECURE=True': openrc({ insecure: 'True' }),
  'OS_INSECURE=1': openrc({ insecure: '1' }),
};

/** With the key that the refusal names. */
export const refused = {
  trust_id: within({ ...user, user_domain_id: 'd', trust_id: 't' }),
  system_scope: within({ ...user, user_domain_id: 'd', system_scope: 'all' }),
  domain_name: within({ ...user, user_domain_id: 'd', domain_name: 'D' }),
  'auth_type v3totp': within(
    { ...auth, password: undefined, passcode: '1' },
    { auth_type: 'v3totp' },
  ),
  'profile unknown': beside({ profile: 'unknown' }),
};

/** Later releases of openstacksdk prefer the outer key, as we do. Debian 12's takes the inner. */
export const outerWins = {
  outer: { entry: { project_name: 'outer', user_domain_name: 'O', auth } },
  asIfInner: within({ ...auth, project_name: 'outer', user_domain_name: 'O' }),
};
