import type { RequestOptions } from 'node:https';

/**
 * What is used of a `KubeConfig` from `@kubernetes/client-node`. That class has private members, so
 * naming it here would refuse one from another installed copy of the package.
 */
export interface KubeConfigLike {
  getCurrentContext(): string;
  getContextObject(name: string): { cluster: string; user: string; namespace?: string } | null;
  getCurrentCluster(): { server: string; proxyUrl?: string } | null;
  getCurrentUser(): object | null;
  applyToHTTPSOptions(options: RequestOptions): Promise<void>;
}
