import type { Service } from './cloud.ts';

type Resource = 'Network' | 'Subnet' | 'Port' | 'Router' | 'LoadBalancer' | 'Server';

export interface Call {
  /** `elsewhere` is the host that a foreign link or redirect points to. */
  service: Service | 'identity' | 'elsewhere';
  operation:
    `get${Resource | 'Limits' | 'LoadBalancerStatus'}` | `list${Resource}s` | 'token' | 'unknown';
  /** The project's ID, for Keystone too. */
  scope: string;
}
