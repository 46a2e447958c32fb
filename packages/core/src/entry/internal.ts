// `@bellwether/core/internal`: for Bellwether's own command line and tools. Any release may change it.
export { messageOf, oneLine } from '../util/text.ts';

export { checkStatusSchema } from '../status/check-status.ts';

export { ApiError } from '../kube/api-error.ts';
export { KubeClient } from '../kube/client.ts';
export { listAll } from '../kube/list.ts';
export {
  apiVersionOf,
  metadataSchema,
  pathOf,
  qualifiedName,
  type Resource,
} from '../kube/resource.ts';

export { cleanupPatch, tracesOn } from '../nodes/cleanup.ts';
export { nodes, nodeSchema, type Node } from '../nodes/node.ts';
export { ownConditions } from '../nodes/own-conditions.ts';

export { checkBranch, summarizeChecks } from '../cli/checks/report.ts';
export { defineCommand, runCommandLine } from '../cli/command-line.ts';
export { choice, switchFlag } from '../cli/flags.ts';
export { kubeconfigFlags, namespaceName } from '../cli/service-flags.ts';
export { drawTree, styleFor, wantsColor, type Branch } from '../cli/tree.ts';
