import { afterAll, beforeAll } from 'vitest';
import type { KubeObject } from '../objects.ts';
import type { Program } from '../program.ts';
import type { Adapter } from './adapter.ts';
import { createTenant, type Tenant } from './tenant.ts';
import { reading } from './watched-check.ts';
import { launchController, useCluster, type Cluster } from './fixtures.ts';

export const GRACE_MS = 4000;
export const CONTROLLER_USER = 'controller';

/** What all clauses of the contract share: one control plane and one controller. */
export interface ContractFixture extends Cluster {
  controller: Program;
  /** Its account is the controller's own identity, which its namespace alone may use. */
  trusted: Tenant;
}

export function useContractFixture(adapter: Adapter): ContractFixture {
  const cluster = useCluster(adapter);
  const fixture: Partial<ContractFixture> = cluster;
  beforeAll(async () => {
    const { plane } = cluster;
    const trusted = (fixture.trusted = await createTenant(cluster));
    const flags = ['--grace', `${GRACE_MS}ms`, '--ambient-namespaces', trusted.namespace];
    fixture.controller = launchController(cluster, [...flags, '--log-level', 'debug'], {
      kubeconfig: await plane.kubeconfigFor({ user: CONTROLLER_USER, groups: ['system:masters'] }),
      env: trusted.ambientEnv(plane.dir),
    });
    // No clause should spend its timeout on the controller's start.
    await (await (await createTenant(cluster)).addCheck('first')).until('True');
  });
  afterAll(() => fixture.controller?.stop());
  return fixture as ContractFixture;
}

/** A new tenant whose one check has turned ready. */
export async function readyTenant(fixture: ContractFixture, fields: object = {}) {
  const tenant = await createTenant(fixture);
  const check = await tenant.addCheck('main', { ...tenant.section, ...fields });
  await check.until('True');
  return { tenant, check };
}

/** `Ready`'s reading, marked while it stands on grace alone. */
export function showing(check: KubeObject): string {
  const findings = check.status?.findings as { heldSince?: string }[];
  return reading(check) + (findings.some(({ heldSince }) => heldSince) ? ' (held)' : '');
}

export const isHeld = (check: KubeObject): boolean => showing(check).endsWith('(held)');
