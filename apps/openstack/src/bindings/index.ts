import type { ClusterApi } from '@bellwether/core/provider';
import type { Cloud } from '../clouds/cloud.ts';
import type { OpenStackSpec } from '../kind.ts';
import { openStackCluster } from './cluster.ts';
import { credentialsOfIdentity } from './identity.ts';

export const openStackClusterApi: ClusterApi<OpenStackSpec, Cloud> = {
  bindings: [openStackCluster],
  credentialsFrom: credentialsOfIdentity,
};
