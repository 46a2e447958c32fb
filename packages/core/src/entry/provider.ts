// `@bellwether/core/provider`: what a cloud implements, and what it builds that from.
export { backoffDelay, parseRetryAfter } from '../util/backoff.ts';
export { capped, TooLargeError } from '../util/capped.ts';
export { sleep, systemClock, type Clock } from '../util/clock.ts';
export type { Context } from '../util/context.ts';
export { proxyFor } from '../util/proxy.ts';
export { camelCase, messageOf, timestamp } from '../util/text.ts';
export { childController, withTimeout } from '../util/timeout.ts';
export { UsageError } from '../util/usage-error.ts';

export { codesInText } from '../status/error-codes.ts';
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
  type Cause,
  type Details,
  type Finding,
} from '../status/finding.ts';
export { formatFinding } from '../status/format.ts';
export { listSome, summarizeFindings } from '../status/summary.ts';

export {
  CannotBind,
  StatusMissing,
  fieldsOf,
  isExternallyManaged,
  optionalText,
  type Binding,
  type BindingSubject,
  type ClusterApi,
  type IdentityKind,
  type IdentityReader,
  type InfraObject,
} from '../provider/binding.ts';
export {
  celRule,
  commonSpecFields,
  defineCheckKind,
  idList,
  needing,
  objectName,
  withRule,
  type CheckKind,
  type CheckSpec,
  type SectionOf,
} from '../provider/kind.ts';
export { eventDate, noticesIn, parseJson } from '../provider/notice-helpers.ts';
export {
  agentCloud,
  type Cluster,
  type CoordinatorCloud,
  type DrainOutcome,
  type HookWait,
  type Machine,
} from '../provider/coordinator.ts';
export type {
  FleetAnswer,
  FleetSource,
  Notice,
  NoticeKind,
  NoticeSource,
  PowerState,
  PowerStates,
  Source,
} from '../provider/notice.ts';
export { absent, optionalSecretLine, secretLine } from '../provider/probe-helpers.ts';
export type {
  AccountContext,
  Batch,
  Call,
  Probe,
  ProbeContext,
  Probes,
  Provider,
  SecretData,
  SignedIn,
} from '../provider/provider.ts';
export {
  describeTags,
  matchesTags,
  minReady,
  namedOrSelected,
  refuseTooMany,
  summarizeMembers,
  summarizeNamed,
  tagList,
  tagMap,
  type MemberState,
  type Tags,
} from '../provider/selectors.ts';
export { sharedQuery } from '../provider/shared-query.ts';
export {
  tagMapOf,
  type DiscoveredCheck,
  type Discovery,
  type DiscoveryContext,
  type TagArgument,
  type TerraformState,
} from '../provider/discovery.ts';

export { withBoundedReply } from '../cloud/bounded-reply.ts';
export { CloudAccess } from '../cloud/cloud-access.ts';
export { agentFor } from '../cloud/connection-pools.ts';
export { classifyTransient, NoAnswerError, RefusedError, type Refusal } from '../cloud/failures.ts';
export { MetadataService, type MetadataReply } from '../cloud/metadata-service.ts';
export { RemoteClock } from '../cloud/remote-clock.ts';
export type { OpenSession } from '../cloud/sessions.ts';

export { checkCommands } from '../cli/checks/commands.ts';
export { cloudFlags } from '../cli/checks/flags.ts';
export { runCommandLine } from '../cli/command-line.ts';
export { discoverCommand } from '../cli/discover/command.ts';
export { readText } from '../cli/files/read-text.ts';
export { readYaml, YamlError, type YamlDocument } from '../cli/files/yaml-documents.ts';
export {
  choice,
  commaList,
  httpUrl,
  switchFlag,
  type Flags,
  type FlagValues,
} from '../cli/flags.ts';
export { coordinatorCommand, fleetAgentCommand, nodeAgentCommand } from '../cli/nodes/commands.ts';
export {
  outOfServiceFlags,
  pollIntervalFlag,
  type CoordinatorFlags,
  type FleetAgentFlags,
  type FleetContext,
  type NodeAgentFlags,
} from '../cli/nodes/flags.ts';
export { namespaceName } from '../cli/service-flags.ts';
