import type { ClusterApi, FlagValues } from '@bellwether/core/provider';
import type { Credentials } from '../credentials.ts';
import type { AwsSpec } from '../kind.ts';
import { awsCluster } from './cluster.ts';
import { awsMachinePool } from './machine-pool.ts';
import type { clusterApiFlags } from './flags.ts';
import { credentialsFrom } from './identity.ts';

export const awsClusterApi = ({
  capaNamespace,
}: FlagValues<typeof clusterApiFlags>): ClusterApi<AwsSpec, Credentials> => ({
  bindings: [awsCluster, awsMachinePool],
  credentialsFrom: (ref, spec, reader) => credentialsFrom(ref, spec, { reader, capaNamespace }),
});
