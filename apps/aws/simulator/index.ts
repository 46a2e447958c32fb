export type { Account, RoleOptions } from './account.ts';
export { resourceId, type AutoScalingGroup, type Ec2Instance, type Role } from './cloud.ts';
export { queueEvents } from './events.ts';
export type { Fault } from './faults.ts';
export { beginTransition, type LifecycleAction, type LifecycleHook } from './services/lifecycle.ts';
export type { Queue, QueuedMessage } from './services/sqs.ts';
export type { Call } from './protocol.ts';
export { checkFor, checkPath, secretFor } from './manifests.ts';
export type { Instance, LifecycleState, ScheduledEvent, SpotAction } from './metadata/instance.ts';
export {
  startMetadataSimulator,
  type MetadataOptions,
  type MetadataSimulator,
} from './metadata/server.ts';
export { startAwsSimulator, type AwsSimulator, type AwsSimulatorOptions } from './server.ts';
