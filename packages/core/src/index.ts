// `@bellwether/core`, also as `/controller`: the parts of a controller of one's own.
export type { Context } from './util/context.ts';

export { CodedError, knownErrorCodes } from './status/error-codes.ts';

export { Controller, type ReconcileContext, type Result } from './runtime/controller.ts';
export { Metrics } from './runtime/metrics.ts';

export { ApiError } from './kube/api-error.ts';
export { KubeClient } from './kube/client.ts';
export { metadataSchema, pathOf, type Resource } from './kube/resource.ts';
export { StatusUpdater } from './kube/status-updater.ts';
export { WatchCache } from './kube/watch-cache.ts';

export { defineCommand, runCommandLine } from './cli/command-line.ts';
export { kubeconfigFlags } from './cli/service-flags.ts';
