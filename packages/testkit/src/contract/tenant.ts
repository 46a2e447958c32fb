import type { KubeObject } from '../objects.ts';
import { waitFor } from '../wait.ts';
import type { ContractAccount, SecretData, SimulatedCloud } from './adapter.ts';
import { checkManifest, checksPath, secretManifest } from './manifests.ts';
import { watchCheck, type WatchedCheck } from './watched-check.ts';
import type { Cluster } from './fixtures.ts';

export type Tenant<Account extends ContractAccount = ContractAccount> = Account & {
  namespace: string;
  /** With no data, puts the right credentials back. */
  putSecret: (data?: SecretData, name?: string) => Promise<unknown>;
  /** With no spec, checks the account's resource. The interval is 1s unless the spec has one. */
  addCheck: (name: string, spec?: object) => Promise<WatchedCheck>;
  events: () => Promise<(KubeObject & { type: string; reason: string })[]>;
  /** Waits until the cloud has been asked this many more times: how tests let time pass. */
  moreReads: (count: number) => Promise<unknown>;
};

/** A namespace with a Secret for an account of its own, so that tests can run side by side. */
export async function createTenant<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  fixture: Cluster<Cloud, Account>,
): Promise<Tenant<Account>> {
  const { adapter, cloud, plane } = fixture;
  const namespace = await plane.createNamespace();
  const account = adapter.addAccount(cloud);
  const tenant: Tenant<Account> = {
    ...account,
    namespace,
    putSecret: (data = account.secretData, name) =>
      plane.apply(secretManifest(namespace, data, name)),
    async addCheck(name, spec = account.section) {
      const metadata = { namespace, name };
      await plane.apply(checkManifest(adapter, account, metadata, { interval: '1s', ...spec }));
      return watchCheck(plane, `${checksPath(adapter, namespace)}/${name}`, metadata);
    },
    async events() {
      const path = `/api/v1/namespaces/${namespace}/events`;
      return (await plane.get<{ items: Awaited<ReturnType<Tenant['events']>> }>(path)).items;
    },
    moreReads(count) {
      const target = account.reads() + count;
      return waitFor(`${count} more reads`, () => account.reads() >= target);
    },
  };
  await tenant.putSecret();
  return tenant;
}
