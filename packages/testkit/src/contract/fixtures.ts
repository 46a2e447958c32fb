// What a test file shares: a simulated cloud, a control plane, and the program between them.
import { afterAll, beforeAll } from 'vitest';
import { startControlPlane, type ControlPlane } from '../control-plane/control-plane.ts';
import { runProgram, startProgram, type Program } from '../program.ts';
import type { Adapter, ContractAccount, SimulatedCloud } from './adapter.ts';

export interface CloudFixture<
  Cloud extends SimulatedCloud = SimulatedCloud,
  Account extends ContractAccount = ContractAccount,
> {
  adapter: Adapter<Cloud, Account>;
  cloud: Cloud;
}

export interface Cluster<
  Cloud extends SimulatedCloud = SimulatedCloud,
  Account extends ContractAccount = ContractAccount,
> extends CloudFixture<Cloud, Account> {
  plane: ControlPlane;
}

/** A simulated cloud, from the file's first test to its last. */
export function useCloud<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  adapter: Adapter<Cloud, Account>,
): CloudFixture<Cloud, Account> {
  const fixture: Partial<CloudFixture<Cloud, Account>> = { adapter };
  beforeAll(async () => {
    fixture.cloud = await adapter.start();
  });
  afterAll(() => fixture.cloud?.stop());
  return fixture as CloudFixture<Cloud, Account>;
}

/** That, and a control plane with the CRD that the program prints. */
export function useCluster<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  adapter: Adapter<Cloud, Account>,
): Cluster<Cloud, Account> {
  const fixture: Partial<Cluster<Cloud, Account>> = useCloud(adapter);
  beforeAll(async () => {
    const crds = runProgram(adapter.main, ['crds']);
    fixture.plane = await startControlPlane();
    await fixture.plane.apply((await crds).stdout);
  });
  afterAll(() => fixture.plane?.stop());
  return fixture as Cluster<Cloud, Account>;
}

export function launchController(
  { adapter, cloud, plane }: Cluster,
  flags: readonly string[] = [],
  { kubeconfig = plane.kubeconfig, env }: { kubeconfig?: string; env?: NodeJS.ProcessEnv } = {},
): Program {
  const args = ['controller', '--kubeconfig', kubeconfig, ...cloud.flags, ...flags];
  return startProgram(adapter.main, args, { env: { ...cloud.env, ...env } });
}
