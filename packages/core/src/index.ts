// The names of the first release, which all stay. New ones go to the entry points in entry/.
export { parseRetryAfter, type Backoff } from './util/backoff.ts';
export { capped, TooLargeError } from './util/capped.ts';
export { sleep, systemClock, type Clock } from './util/clock.ts';
export type { Context } from './util/context.ts';
export { duration } from './util/duration.ts';
export { createLogger, type Logger } from './util/logger.ts';
export { keyOf, refOf, type ObjectRef } from './util/object-key.ts';
export { camelCase, messageOf, oneLine, timestamp } from './util/text.ts';
export { TimeoutError, withTimeout } from './util/timeout.ts';
export { UsageError } from './util/usage-error.ts';

export { checkStatusSchema, isReady, type CheckStatus } from './status/check-status.ts';
export { conditionSchema, type Condition } from './status/conditions.ts';
export {
  CodedError,
  codesInText,
  knownErrorCodes,
  type ErrorCode,
  type ErrorCodeTable,
} from './status/error-codes.ts';
export {
  changing,
  degraded,
  FindingError,
  invalidCredentials,
  misconfigured,
  pending,
  ready,
  terminal,
  throttled,
  unauthenticated,
  unauthorized,
  unreachable,
  type Details,
  type Finding,
  type Outcome,
} from './status/finding.ts';
export {
  lastErrorSchema,
  lastOperationSchema,
  withError,
  withProcessing,
  withSuccess,
  type LastError,
  type LastOperation,
  type OperationReport,
  type OperationStatus,
  type OperationType,
} from './status/operation.ts';
export { listSome } from './status/summary.ts';

export { Controller, type ControllerOptions, type Result } from './runtime/controller.ts';
export { Metrics } from './runtime/metrics.ts';

export { ApiError } from './kube/api-error.ts';
export { KubeClient } from './kube/client.ts';
export { listAll } from './kube/list.ts';
export {
  apiVersionOf,
  coreResource,
  metadataSchema,
  pathOf,
  qualifiedName,
  type KubeObject,
  type Resource,
} from './kube/resource.ts';
export {
  StatusUpdater,
  type OperatedObject,
  type StatusUpdaterOptions,
  type UpdatedObject,
} from './kube/status-updater.ts';
export { WatchCache } from './kube/watch-cache.ts';

export {
  CannotBind,
  fieldsOf,
  isExternallyManaged,
  optionalText,
  type Binding,
  type BindingSubject,
  type ClusterApi,
  type IdentityKind,
  type IdentityReader,
  type InfraObject,
  type UpstreamKind,
} from './provider/binding.ts';
export {
  celRule,
  commonSpecFields,
  defineCheckKind,
  idList,
  objectName,
  type CheckKind,
  type CheckSpec,
  type CredentialsRef,
  type SectionOf,
} from './provider/kind.ts';
export { eventDate, noticesIn, parseJson, PartialAnswer } from './provider/notice-helpers.ts';
export type {
  FleetAnswer,
  FleetSource,
  Notice,
  NoticeKind,
  NoticeSource,
  Source,
} from './provider/notice.ts';
export { absent, optionalSecretLine, secretLine } from './provider/probe-helpers.ts';
export type {
  Batch,
  Call,
  Probe,
  Probes,
  Provider,
  SecretData,
  SignedIn,
} from './provider/provider.ts';

export { CloudAccess } from './cloud/cloud-access.ts';
export { agentFor } from './cloud/connection-pools.ts';
export {
  MetadataService,
  type MetadataReply,
  type MetadataRequest,
} from './cloud/metadata-service.ts';
export { Sessions } from './cloud/sessions.ts';

export { undoChange } from './nodes/drain/cordon.ts';
export { nodes, nodeSchema, type Node } from './nodes/node.ts';
export { ownConditions } from './nodes/own-conditions.ts';

export { checkCommands } from './cli/checks/commands.ts';
export { cloudFlags } from './cli/checks/flags.ts';
export { checkBranch } from './cli/checks/report.ts';
export { defineCommand, runCommandLine, type Command, type Program } from './cli/command-line.ts';
export { readText } from './cli/files/read-text.ts';
export { readYaml, YamlError, type YamlDocument } from './cli/files/yaml-documents.ts';
export {
  choice,
  commaList,
  httpUrl,
  switchFlag,
  type Flag,
  type Flags,
  type FlagValues,
} from './cli/flags.ts';
export { fleetAgentCommand, nodeAgentCommand } from './cli/nodes/commands.ts';
export type { FleetAgentFlags, FleetContext, NodeAgentFlags } from './cli/nodes/flags.ts';
export { kubeconfigFlags, namespaceName } from './cli/service-flags.ts';
export { drawTree, styleFor, wantsColor, type Branch, type Row } from './cli/tree.ts';

/* eslint-disable @typescript-eslint/no-deprecated -- Handing on the old names is this file's job. */
export {
  overMany,
  phrase,
  tally,
  type Look,
  type Opened,
  type Pass,
  type Reach,
} from './deprecated.ts';
