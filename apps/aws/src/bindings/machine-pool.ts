import type { Binding } from '@bellwether/core/provider';
import type { AwsSpec } from '../kind.ts';
import { scopeOf } from './fields.ts';

export const awsMachinePool: Binding<AwsSpec> = {
  kind: 'AWSMachinePool',
  versions: ['v1beta2'],
  poolOf: 'AWSCluster',
  whyNotOwned:
    "The AWS provider's pool controller writes its status, whatever its annotations say.",
  bind: ({ object, infraCluster }) => ({
    ...scopeOf(infraCluster, `AWSCluster ${infraCluster.metadata.name}`),
    autoScalingGroup: { name: object.metadata.name },
  }),
};
