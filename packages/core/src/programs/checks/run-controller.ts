import { registerCheckMetrics } from '../../checks/check-metrics.ts';
import type { OnCredentials } from '../../checks/credential-sources.ts';
import { notifyOfChecks } from '../../checks/notifications.ts';
import { Prober } from '../../checks/prober.ts';
import { CheckReconciler } from '../../checks/reconciler.ts';
import { secrets, secretStubSchema } from '../../checks/secret-store.ts';
import { storedCheckSchema } from '../../checks/stored-check.ts';
import { CloudAccess } from '../../cloud/cloud-access.ts';
import { IdentityStore } from '../../clusterapi/identity-store.ts';
import { leaseName, type LeaderContext } from '../../kube/leader-election.ts';
import { refuseToStart } from '../../kube/start-failure.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { createNotifier } from '../../notify/notifier.ts';
import type { ClusterApi } from '../../provider/binding.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { Provider } from '../../provider/provider.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import { UsageError } from '../../util/usage-error.ts';
import type { FlagValues } from '../../cli/flags.ts';
import { Manager } from '../manager.ts';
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
  const { clock } = context;
  const { namespace, selector } = flags;
  const manager = await Manager.create({ component: kind.command }, flags, context);
  const { client, events, metrics } = manager;
  const notifier = createNotifier(flags, { component: kind.command, metrics }, context);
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

  let leading: CheckReconciler<Spec, Credentials, Session> | undefined;
  const observers = registerCheckMetrics(metrics, {
    kind,
    checks,
    clock,
    reconciler: () => leading,
  });
  const store = { kind, schema, client, checks, events };
  const watchIdentities = (running: Context, onChange: OnCredentials) =>
    new IdentityStore({ client, namespace }, running, onChange);
  const sources = { secretStubs, watchIdentities };
  const parts = { ...store, ...sources, ...observers, ...cloud, prober, flags, metrics };
  const reconcile = async (leader: LeaderContext) => {
    if (notifier) notifyOfChecks(store, notifier, leader);
    const bound = flags.clusterApi
      ? (await import('../../clusterapi/run-cluster-api.ts')).clusterApiFor(
          parts,
          clusterApi.bindings,
        )
      : undefined;
    await runAll(leader, [
      (running) => {
        leading = new CheckReconciler(
          { ...parts, isBound: bound?.isBound },
          { ...leader, ...running },
        );
        return leading.run();
      },
      async (running) => bound?.run({ ...leader, ...running }),
    ]);
    leading = undefined;
  };

  await manager.run({
    caches: [checks, secretStubs],
    election: { lease: leaseName(`${kind.command}-controller`, [namespace, selector]), flags },
    work: reconcile,
    started: 'Watching checks',
    notifier,
  });
}
