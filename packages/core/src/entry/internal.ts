// `@bellwether/core/internal`: for Bellwether's own command line and tools. Any release may change it.
export { sleep } from '../util/clock.ts';
export type { Context } from '../util/context.ts';
export { duration } from '../util/duration.ts';
export { keyOf } from '../util/object-key.ts';
export { messageOf, oneLine, timestamp } from '../util/text.ts';
export { UsageError } from '../util/usage-error.ts';

export { checkStatusSchema, isReady } from '../status/check-status.ts';

export { ApiError } from '../kube/api-error.ts';
export { connectTo, type KubeClient } from '../kube/client.ts';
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

export { cleanupPatch, tracesOn } from '../nodes/cleanup.ts';
export { shownDrain } from '../nodes/drain/conditions.ts';
export { mustLeave, podSchema, podsOn, type Pod } from '../nodes/drain/pods.ts';
export { drillObstacle, drillOf, drillPatch, isDrillOvertaken } from '../nodes/drill-request.ts';
export { nodes, nodeSchema, type Node } from '../nodes/node.ts';
export { isDrillTaken } from '../nodes/notices/drill.ts';
export { marksOf } from '../nodes/notices/marks.ts';
export { ownConditions } from '../nodes/own-conditions.ts';

export { checkBranch, summarizeChecks } from '../cli/checks/report.ts';
export { defineCommand, runCommandLine } from '../cli/command-line.ts';
export { choice, switchFlag } from '../cli/flags.ts';
export { clusterFlags, namespaceName } from '../cli/service-flags.ts';
export {
  drawTree,
  styleFor,
  wantsColor,
  type Branch,
  type Row,
  type TreeStyle,
} from '../cli/tree.ts';
