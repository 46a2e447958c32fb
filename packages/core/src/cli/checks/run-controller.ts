import { registerCheckMetrics } from '../../checks/check-metrics.ts';
import type { OnCredentials } from '../../checks/credential-sources.ts';
import { notifyOfChecks } from '../../checks/notifications.ts';
import { Prober } from '../../checks/prober.ts';
import { CheckReconciler } from '../../checks/reconciler.ts';
import { secrets, secretStubSchema } from '../../checks/secret-store.ts';
import { storedCheckSchema } from '../../checks/stored-check.ts';
import { CloudAccess } from '../../cloud/cloud-access.ts';
import { IdentityStore } from '../../clusterapi/identity-store.ts';
import { connectTo } from '../../kube/client.ts';
import { EventRecorder } from '../../kube/events.ts';
import { leaseName, whileLeading, type LeaderContext } from '../../kube/leader-election.ts';
import { refuseToStart } from '../../kube/start-failure.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { createNotifier } from '../../notify/notifier.ts';
import type { ClusterApi } from '../../provider/binding.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { Provider } from '../../provider/provider.ts';
import { serveHealth } from '../../runtime/health-server.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { untilAborted } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import { UsageError } from '../../util/usage-error.ts';
import type { FlagValues } from '../flags.ts';
import type { controllerFlags } from './flags.ts';

/** The `controller` command: wires the parts together, and runs them until the signal aborts. */
export async function runController<Spec extends CheckSpec, Credentials, Session>(
  cloud: {
    kind: CheckKind<Spec>;
    provider: Provider<Spec, Credentials, Session>;
    clusterApi: ClusterApi<Spec, Credentials>;
  },
  flags: FlagValues<typeof controllerFlags>,
  context: Context,
): Promise<void> {
  if (flags.recoverClusters && !flags.clusterApi) {
    throw new UsageError('--recover-clusters does nothing without --cluster-api. Give both.');
  }
  const { kind, provider, clusterApi } = cloud;
  const { clock, log } = context;
  const { namespace, selector } = flags;
  const metrics = new Metrics();
  const notifier = createNotifier(flags, { component: kind.command, metrics }, context);
  const client = await connectTo(flags, clock);
  const events = new EventRecorder(client, kind.command, context);
  const access = new CloudAccess(provider, flags, metrics, context);
  const prober = new Prober(kind, provider, access, clock);

  // The caches run on a standby too, so that it can take over at once.
  const schema = storedCheckSchema(kind);
  const checks = new WatchCache(client, {
    resource: kind.resource,
    namespace,
    labelSelector: selector,
    schema,
    onStartFailure: refuseToStart(
      kind.resource,
      // Helm refuses a CRD that kubectl has applied.
      'With Helm, upgrade with controller.installCrd=true. ' +
        `Only without Helm, run: ${kind.command} crds | kubectl apply -f -`,
    ),
  });
  const secretStubs = new WatchCache(client, {
    resource: secrets,
    namespace,
    metadataOnly: true,
    // kubectl's last-applied annotation makes the metadata as large as the Secret.
    pageSize: 100,
    schema: secretStubSchema,
    onStartFailure: refuseToStart(secrets),
  });

  let isLeading = false;
  const observers = registerCheckMetrics(metrics, {
    kind,
    checks,
    clock,
    isLeading: () => isLeading,
  });
  const store = { kind, schema, client, checks, events };
  const watchIdentities = (running: Context, onChange: OnCredentials) =>
    new IdentityStore({ client, namespace }, running, onChange);
  const sources = { secretStubs, watchIdentities };
  const parts = { ...store, ...sources, ...observers, ...cloud, prober, flags, metrics };
  const reconcile = async (leader: LeaderContext) => {
    isLeading = true;
    if (notifier) notifyOfChecks(store, notifier, leader);
    await runAll(leader, [
      (running) => new CheckReconciler(parts, { ...leader, ...running }).run(),
      async (running) => {
        if (!flags.clusterApi) return;
        const { runClusterApi } = await import('../../clusterapi/run-cluster-api.ts');
        await runClusterApi(parts, clusterApi.bindings, { ...leader, ...running });
      },
    ]);
    isLeading = false;
  };

  const waitsFor = () => (checks.isSynced && secretStubs.isSynced ? undefined : 'the API server');
  if (flags.listen) await serveHealth(flags.listen, { metrics, waitsFor }, context);
  await runAll(context, [
    (running) => checks.run(running),
    async (running) => {
      // Second, so that a start that lacks both names the same one each time.
      await Promise.race([checks.synced, untilAborted(running.signal)]);
      await secretStubs.run(running);
    },
    async (running) => {
      await Promise.race([secretStubs.synced, untilAborted(running.signal)]);
      if (running.signal.aborted) return;
      log.info({ server: client.server, kind: kind.name }, 'Watching checks');
      const name = leaseName(`${kind.command}-controller`, [namespace, selector]);
      await whileLeading({ client, name, flags, metrics }, running, reconcile);
    },
  ]);
  await Promise.all([events.flush(), notifier?.flush()]);
}
