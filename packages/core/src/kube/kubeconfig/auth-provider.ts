// The legacy `auth-provider`, such as OIDC with a refresh token. Loaded only for a user that has one.
// The package's index would load every generated API class, some 70 MiB.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { KubeConfigLike } from '../kube-config-like.ts';
import type { User } from './file.ts';

const known = ['oidc', 'azure', 'gcp'];

export function configFor(
  server: string,
  provider: NonNullable<User['auth-provider']>,
): KubeConfigLike {
  if (!known.includes(provider.name ?? '')) {
    throw new Error(`auth-provider must be one of ${known.join(', ')}; use an exec plugin`);
  }
  const config = new KubeConfig();
  // The library stores a refreshed token in the object that it is given.
  const authProvider = { name: provider.name, config: { ...provider.config } };
  config.loadFromClusterAndUser(
    { name: 'cluster', server, skipTLSVerify: false },
    { name: 'user', authProvider },
  );
  return config;
}
