import { namespaceName, type Flags } from '@bellwether/core/provider';

export const clusterApiFlags = {
  capaNamespace: {
    help: "the namespace of Cluster API's AWS provider, which holds the Secrets of static identities",
    value: 'namespace',
    default: 'capa-system',
    schema: namespaceName,
  },
} satisfies Flags;
