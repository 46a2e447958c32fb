export {
  createAuthority,
  loopbackCertificate,
  type KeyPair,
  type LoopbackCertificate,
} from './certificates.ts';
export { clusterApiCrd, upstreamCrdPath } from './cluster-api/crds.ts';
export { ClusterApiObjects, copiedFailure, observed, owned } from './cluster-api/objects.ts';
export type { ClusterApiKind } from './cluster-api/own-crds.ts';
export { ApiError, type PatchType, type WatchEvent } from './control-plane/api-client.ts';
export type { AuditEntry, AuditFilter } from './control-plane/audit-log.ts';
export {
  startControlPlane,
  type ControlPlane,
  type ControlPlaneOptions,
} from './control-plane/control-plane.ts';
export type { Identity } from './control-plane/credentials.ts';
export { judgeEndpoints, type EndpointJudge } from './control-plane/endpoints.ts';
export { keepWatching } from './control-plane/keep-watching.ts';
export {
  giveCapacity,
  killMachine,
  paced,
  startStandInKubelet,
  type StoredPod,
} from './control-plane/kubelet.ts';
export { killServer, retryOnTakenPort, startServer } from './control-plane/servers.ts';
export { jobManifest, serviceManifests, type ServiceOptions } from './control-plane/services.ts';
export { createBudget, createPod, eventsOfNode, type TestPod } from './control-plane/workloads.ts';
export { bytesLoaded, matchesLoadedBy } from './loaded-code.ts';
export { freePort, LOOPBACK, serveOnLoopback, type LoopbackServer } from './loopback.ts';
export { morePolls, nodeUnderTest } from './node-under-test.ts';
export { conditionOf, type Condition, type KubeObject } from './objects.ts';
export { scratchDirectory, startChild, type Exit } from './process.ts';
export { runProgram, startProgram, type LogLine, type Program } from './program.ts';
export { scrape } from './scrape.ts';
export { CallRecord, type LoggedCall, type SimulatedCall } from './simulation/calls.ts';
export { Faults, misbehaveOnWire, type WireFault } from './simulation/faults.ts';
export { serveHttps } from './simulation/https.ts';
export { manifestsFor } from './simulation/manifests.ts';
export {
  errorPage,
  serveMetadata,
  type MetadataCall,
  type MetadataFault,
  type MetadataProtocol,
  type MetadataReply,
  type MetadataServer,
} from './simulation/metadata.ts';
export { statusViolations } from './status-invariants.ts';
export { startTcpProxy, type TcpProxy } from './tcp-proxy.ts';
export { waitFor } from './wait.ts';
