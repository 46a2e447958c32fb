import { afterAll, beforeAll } from 'vitest';
import { ClusterApiObjects, observed } from '../../cluster-api/objects.ts';
import type { LogLine, Program } from '../../program.ts';
import { waitFor } from '../../wait.ts';
import type { ContractAccount, SimulatedCloud } from '../adapter.ts';
import { CONTROLLER_USER } from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';
import { launchController, useCluster, type Cluster } from '../fixtures.ts';
import type { BindingAdapter } from './adapter.ts';
import { leastRights, objectKinds } from './rights.ts';
import { placeCluster, type Placed } from './placed.ts';

/** Objects with this label go to a second controller, which runs with `--recover-clusters`. */
export const RECOVERING = { shard: 'recovering' };

export interface BindingCluster<
  Cloud extends SimulatedCloud = SimulatedCloud,
  Account extends ContractAccount = ContractAccount,
> extends Cluster<Cloud, Account> {
  bindings: BindingAdapter<Cloud, Account>;
  objects: ClusterApiObjects;
}

export interface BindingFixture<
  Cloud extends SimulatedCloud = SimulatedCloud,
  Account extends ContractAccount = ContractAccount,
> extends BindingCluster<Cloud, Account> {
  /** What the first controller logged while no CRD of Cluster API's was installed. */
  logsWithoutCrds: LogLine[];
  /** A cluster with no credentials yet, whose check is older than the identities' CRDs. */
  early: Placed<Account>;
}

/** No clause should spend its timeout on a controller's start. */
function watching(controller: Program, what: string): Promise<unknown> {
  const probe = () => {
    if (controller.logs().some(({ msg }) => msg === `Watching ${what}`)) return true;
    throw new Error(`it said: ${controller.stderr()}`);
  };
  return waitFor(`the controller to watch ${what}`, probe, { timeoutMs: 60_000 });
}

export function useBindingFixture<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  bindings: BindingAdapter<Cloud, Account>,
): BindingFixture<Cloud, Account> {
  const fixture = useCluster(bindings.provider) as BindingFixture<Cloud, Account>;
  const controllers: Program[] = [];
  beforeAll(async () => {
    const { plane } = fixture;
    Object.assign(fixture, { bindings, objects: new ClusterApiObjects(plane) });
    await plane.apply(await leastRights(bindings, CONTROLLER_USER));
    const kubeconfig = await plane.kubeconfigFor({ user: CONTROLLER_USER });
    const launch = (...flags: string[]) => {
      const common = ['--cluster-api', '--grace', '1s', ...(bindings.flags ?? [])];
      const controller = launchController(fixture, [...common, ...flags], { kubeconfig });
      controllers.push(controller);
      return controller;
    };

    const first = launch('--selector', '!shard');
    await watching(first, 'checks');
    await (await (await createTenant(fixture)).addCheck('plain')).until('True');
    fixture.logsWithoutCrds = first.logs();

    await fixture.objects.install(objectKinds(bindings));
    const second = launch('--selector', `shard=${RECOVERING.shard}`, '--recover-clusters');
    fixture.early = await placeCluster(fixture, await createTenant(fixture), observed);
    await fixture.early.check.until(() => true);
    await fixture.objects.install(bindings.identityKinds);
    await watching(second, bindings.cluster.kind);
  });
  afterAll(() => Promise.all(controllers.map((controller) => controller.stop())));
  return fixture;
}
