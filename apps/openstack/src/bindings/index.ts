import type { ClusterApi } from '@bellwether/core/provider';
import type { Cloud } from '../clouds/cloud.ts';
import type { OpenStackSpec } from '../kind.ts';
import { openStackCluster } from './cluster.ts';

/** An `identityRef` names a Secret of the same namespace, so there is no identity kind to read. */
export const openStackClusterApi: ClusterApi<OpenStackSpec, Cloud> = {
  bindings: [openStackCluster],
};
