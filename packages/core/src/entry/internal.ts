// `@bellwether/core/internal`: for Bellwether's own command line and tools. Any release may change it.
export { sleep, untilAborted } from '../util/clock.ts';
export type { Context } from '../util/context.ts';
export { duration } from '../util/duration.ts';
export { keyOf } from '../util/object-key.ts';
export { compareText, messageOf, oneLine, printableJson, timestamp } from '../util/text.ts';
export { UsageError } from '../util/usage-error.ts';
export { weeklyWindow } from '../util/weekly-window.ts';

export { checkStatusSchema, isReady } from '../status/check-status.ts';
export { listSome } from '../status/summary.ts';

export { Metrics } from '../runtime/metrics.ts';
export { Poller } from '../runtime/poller.ts';

export { hasStatus } from '../kube/api-error.ts';
export { connectTo, type KubeClient } from '../kube/client.ts';
export { labelIn, meetsAll, requirementsOf, selectorSchema } from '../kube/label-selector.ts';
export { listAll } from '../kube/list.ts';
export {
  apiVersionOf,
  coreResource,
  metadataSchema,
  pathOf,
  qualifiedName,
  type KubeObject,
  type Resource,
} from '../kube/resource.ts';
export { WatchCache } from '../kube/watch-cache.ts';

export { shownDrain } from '../nodes/model/drain-conditions.ts';
export {
  drainAnnotation,
  oldTurn,
  storedTime,
  type DrainRecord,
} from '../nodes/model/drain-record.ts';
export { isMarked, marksOf } from '../nodes/model/marks.ts';
export { hasAnnotation, isDead, nodes, nodeSchema, type Node } from '../nodes/model/node.ts';
export {
  noticeAnnotationPrefix,
  noticeKey,
  type NoticeRecord,
} from '../nodes/model/notice-record.ts';
export {
  configMaps,
  describePause,
  pauseAnnotation,
  pauseConfigMap,
  pauseConfigMapSchema,
  pauseData,
  pauseInForce,
  type Pause,
} from '../nodes/model/pause.ts';
export { cappedGrace, isServing, pods, podSchema, podsOn, type Pod } from '../nodes/model/pod.ts';
export {
  drainRequestNotice,
  drillEndsAt,
  drillNotice,
  isDrainRequest,
  isDrill,
  isFromPerson,
  isUntaken,
  requestPatch,
  withdrawalPatch,
} from '../nodes/model/requests.ts';
export { ownConditions } from '../nodes/model/traces.ts';
export { Index, workloadKinds, Workloads } from '../nodes/model/workloads.ts';
export { budgetName } from '../nodes/plan/describe.ts';
export { drainOf, marginMs, type Drain } from '../nodes/plan/drain.ts';
export { describeDowntime, isVerdictDue, withDowntime } from '../nodes/plan/outcome.ts';
export { podsLeft } from '../nodes/plan/phase.ts';
export { noHistory, planPods, type PodPlan } from '../nodes/plan/pod-plan.ts';
export { nextInLine, planTurns } from '../nodes/plan/turns.ts';
export { pauseWatch } from '../nodes/drain/view.ts';

export { checkBranch, summarizeChecks } from '../cli/check-report.ts';
export { defineCommand, runCommandLine } from '../cli/command-line.ts';
export { choice, switchFlag, type FlagValues } from '../cli/flags.ts';
export { clusterFlags, namespaceName } from '../cli/service-flags.ts';
export {
  drawTree,
  styleFor,
  wantsColor,
  wrap,
  type Branch,
  type Row,
  type TreeStyle,
} from '../cli/tree.ts';

export { cleanupCommand } from '../programs/nodes/commands.ts';
