// An entry point of its own, since it loads vitest and the demo must not.
export type { Adapter, ContractAccount, ContractFault, ResourceState } from './adapter.ts';
export { runCheck, scenario } from './run-check.ts';
export { describeContract } from './suite.ts';
export { createTenant, type Tenant } from './tenant.ts';
export { reading, watchCheck, type WatchedCheck } from './watched-check.ts';
export {
  launchController,
  useCloud,
  useCluster,
  type Cluster,
  type CloudFixture,
} from './fixtures.ts';
export type { Machine, NoticeAdapter } from './notices/adapter.ts';
export { nodeCondition } from '../node-under-test.ts';
export { fleetAgentIdentity } from './notices/agent-node.ts';
export { describeNoticeContract } from './notices/suite.ts';
export type { BindingAdapter, BoundKind } from './bindings/adapter.ts';
export {
  createTenantWithCredentials,
  placeCluster,
  placePool,
  putCredentials,
} from './bindings/placed.ts';
export { describeBindings } from './bindings/suite.ts';
