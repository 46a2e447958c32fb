// Kubernetes' own types of the built-in objects that we read. The package's index is slow to compile.
export type { V1Lease } from '@kubernetes/client-node/dist/gen/models/V1Lease.js';
export type { V1Node } from '@kubernetes/client-node/dist/gen/models/V1Node.js';
export type { V1Pod } from '@kubernetes/client-node/dist/gen/models/V1Pod.js';
