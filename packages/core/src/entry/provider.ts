// `@bellwether/core/provider`: what a cloud implements, and what it builds that from.
// Only the names that the docs show are promised. The rest serve the apps, and change with them.
export { backoffDelay, parseRetryAfter } from '../util/backoff.ts';
export { capped, TooLargeError } from '../util/capped.ts';
export { sleep, systemClock, type Clock } from '../util/clock.ts';
export type { Context } from '../util/context.ts';
export { proxyFor } from '../util/proxy.ts';
export { SayOnce } from '../util/say-once.ts';
export { camelCase, messageOf, timestamp } from '../util/text.ts';
export { childController, withTimeout } from '../util/timeout.ts';
export { UsageError } from '../util/usage-error.ts';

export { Controller, type Result } from '../runtime/controller.ts';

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
  commonSpecFields,
  defineCheckKind,
  idList,
  needing,
  objectName,
  withRule,
  type SectionOf,
} from '../provider/kind.ts';
export { eventDate, noticesIn, parseJson } from '../provider/notice-helpers.ts';
export {
  agentCloud,
  type Cluster,
  type CoordinatorCloud,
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
  minMatches,
  minReady,
  namedOrSelected,
  refuseTooMany,
  summarizeMembers,
  summarizeNamed,
  tagList,
  tagMap,
  tooFewMatches,
  type MemberState,
  type Tags,
} from '../provider/selectors.ts';
export { sharedQuery } from '../provider/shared-query.ts';
export {
  pinned,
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
export {
  classifyTransient,
  NoAnswerError,
  RefusedError,
  ReplyTooLargeError,
  type Refusal,
} from '../cloud/failures.ts';
export { Fleet, type FleetOptions, type Hint, type Question } from '../cloud/fleet.ts';
export { MetadataService, type MetadataReply } from '../cloud/metadata-service.ts';
export { RemoteClock } from '../util/remote-clock.ts';
export {
  collect,
  inChunks,
  itemsOf,
  ListTooLongError,
  pagesOf,
  type Page,
  type Position,
} from '../cloud/pages.ts';

export { checkCommands } from '../programs/checks/commands.ts';
export { cloudFlags } from '../programs/checks/flags.ts';
export { runCommandLine } from '../cli/command-line.ts';
export { discoverCommand } from '../programs/discover/command.ts';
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
export {
  cleanupCommand,
  coordinatorCommand,
  fleetAgentCommand,
  nodeAgentCommand,
} from '../programs/nodes/commands.ts';
export {
  outOfServiceFlags,
  pollIntervalFlag,
  type CoordinatorFlags,
  type FleetAgentFlags,
  type FleetContext,
  type NodeAgentFlags,
} from '../programs/nodes/flags.ts';
export { namespaceName } from '../cli/service-flags.ts';
