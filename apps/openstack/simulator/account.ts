import { randomUUID } from 'node:crypto';
import { services, type Cloud, type Endpoint, type Project, type Service } from './cloud.ts';
import { issue } from './keystone.ts';

export const REGION = 'RegionOne';
export const CLOUD_NAME = 'openstack';

/** A project with a user who may read it all, and a catalog of its own. */
export interface Account extends Project {
  authUrl: string;
  /** The `auth` of a clouds.yaml, for each way to sign in. */
  passwordAuth: () => Record<string, string>;
  applicationCredentialAuth: () => Record<string, string>;
  tokenAuth: () => Record<string, string>;
  /** A clouds.yaml with the current password. `entry` replaces keys of the cloud, such as `auth`. */
  cloudsYaml: (entry?: object) => string;
  /** The keys of a Secret that signs in with the first password. */
  secretData: Record<'clouds.yaml' | 'cacert', string>;
  /** Every token issued for the project so far. */
  tokens: () => string[];
  /** Makes every service refuse the tokens issued so far. */
  revokeTokens: () => void;
  /** Revokes the tokens too, as Keystone does. */
  changePassword: (password: string) => void;
  /** Lists a service in the catalog of tokens issued from now on. */
  addService: (type: Service, endpoint?: Partial<Endpoint>) => void;
  removeService: (type: Service) => void;
}

const hexId = () => randomUUID().replaceAll('-', '');

export function addAccount(cloud: Cloud, origin: string, cacert: string): Account {
  const [projectId, credentialId] = [hexId(), hexId()];
  const user = { id: hexId(), name: `user-${hexId()}`, password: `s3cr3t~+&=${randomUUID()}` };
  const credential = { name: 'bellwether', secret: `app-${randomUUID()}` };
  const authUrl = `${origin}/identity/v3`;
  const urls = {
    network: `${origin}/network/`,
    compute: `${origin}/compute/v2.1`,
    'load-balancer': `${origin}/load-balancer`,
  };

  const account: Account = {
    projectId,
    projectName: `project-${projectId}`,
    user,
    applicationCredentials: new Map([[credentialId, credential]]),
    mayRead: new Set(services),
    catalog: [],
    tokenLifeMs: 3_600_000,
    tokenEpoch: 0,
    quota: { cores: -1, instances: -1 },
    newestMicroversion: 96,
    networks: new Map(),
    subnets: new Map(),
    ports: new Map(),
    routers: new Map(),
    loadBalancers: new Map(),
    servers: new Map(),
    authUrl,
    passwordAuth: () => ({
      auth_url: authUrl,
      username: user.name,
      password: user.password,
      user_domain_name: 'Default',
      project_name: account.projectName,
      project_domain_name: 'Default',
    }),
    applicationCredentialAuth: () => ({
      auth_url: authUrl,
      application_credential_id: credentialId,
      application_credential_secret: credential.secret,
    }),
    tokenAuth: () => ({ auth_url: authUrl, token: issue(cloud, account), project_id: projectId }),
    cloudsYaml: (entry) =>
      JSON.stringify({
        clouds: { [CLOUD_NAME]: { auth: account.passwordAuth(), region_name: REGION, ...entry } },
      }),
    secretData: { 'clouds.yaml': '', cacert },
    tokens: () =>
      [...cloud.tokens].filter(([, token]) => token.project === account).map(([id]) => id),
    revokeTokens() {
      account.tokenEpoch += 1;
    },
    changePassword(password) {
      user.password = password;
      account.revokeTokens();
    },
    addService(type, endpoint) {
      const defaults = { type, interface: 'public', region: REGION, url: urls[type] };
      account.catalog.push({ ...defaults, ...endpoint });
    },
    removeService(type) {
      account.catalog = account.catalog.filter((endpoint) => endpoint.type !== type);
    },
  };
  account.secretData['clouds.yaml'] = account.cloudsYaml();
  for (const type of services) {
    account.addService(type);
    account.addService(type, { interface: 'internal' });
  }
  cloud.projects.push(account);
  return account;
}
