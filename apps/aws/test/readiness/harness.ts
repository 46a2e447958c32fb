import { readFileSync } from 'node:fs';
import { readYaml } from '@bellwether/core/provider';
import { conditionOf } from '@bellwether/testkit';
import * as contract from '@bellwether/testkit/contract';
import { afterAll, beforeAll, expect } from 'vitest';
import { awsAdapter } from '../../simulator/contract-adapter.ts';
import { checkFor, resourceId, secretFor, startAwsSimulator } from '../../simulator/index.ts';

export const { main } = awsAdapter;

export const [VPC, SUBNET, GROUP, NAT, INSTANCE] = ['vpc', 'subnet', 'sg', 'nat', 'i'].map(
  (prefix) => resourceId(prefix, 1),
);

/** Each section, naming what `populate` makes. */
export const SECTIONS = {
  vpc: { vpc: { id: VPC } },
  subnets: { subnets: { ids: [SUBNET] } },
  groups: { securityGroups: { ids: [GROUP] } },
  gateways: { natGateways: { ids: [NAT] } },
  instances: { instances: { ids: [INSTANCE] } },
  pool: { autoScalingGroup: { name: 'workers' } },
  balancer: { loadBalancer: { name: 'api' } },
  classic: { loadBalancer: { name: 'old', classic: true } },
  eks: { eksCluster: { name: 'prod' } },
};

export const TAGS = { cluster: 'prod' };

/** The same, by their tags. */
export const SELECTED = Object.fromEntries(
  Object.entries(SECTIONS).map(([name, spec]) => {
    const [[key, { classic }]] = Object.entries(spec);
    return [name, { [key]: { tags: TAGS, classic } }];
  }),
);

export function populate(account, tags = TAGS) {
  const targetGroups = { web: [{ state: 'healthy' }] };
  account.vpcs.set(VPC, { state: 'available', tags });
  account.subnets.set(SUBNET, { state: 'available', tags });
  account.securityGroups.set(GROUP, { tags });
  account.natGateways.set(NAT, { state: 'available', tags });
  account.instances.set(INSTANCE, { state: 'running', tags });
  account.autoScalingGroups.set('workers', { desired: 1, instances: [{}], tags });
  account.loadBalancers.set('api', { state: 'active', targetGroups, tags });
  account.classicLoadBalancers.set('old', { instances: [{ state: 'InService' }], tags });
  account.eksClusters.set('prod', { nodeGroups: { workers: {} }, tags });
  return account;
}

/** The cluster of the manual's example, tagged only where EKS does it. */
export function addEksCluster(account) {
  const tags = { 'kubernetes.io/cluster/prod': 'owned' };
  const vpc = { vpcId: 'vpc-0a1b2c3d', clusterSecurityGroupId: 'sg-3d4e5f6a' };
  const subnets = ['subnet-1b2c3d4e', 'subnet-2c3d4e5f'];
  account.vpcs.set(vpc.vpcId, { state: 'available' });
  for (const id of subnets) account.subnets.set(id, { state: 'available' });
  account.securityGroups.set(vpc.clusterSecurityGroupId, { tags });
  account.instances.set(INSTANCE, { state: 'running', tags });
  account.autoScalingGroups.set('eks-workers', { desired: 1, instances: [{}], tags });
  account.eksClusters.set('prod', { vpc, subnets, nodeGroups: { workers: { subnets } } });
  return account;
}

export function addInstances(account, count) {
  const ids = Array.from({ length: count }, (_, index) => resourceId('i', index + 1));
  for (const id of ids) account.instances.set(id, { state: 'running' });
  return ids;
}

/** Ready in one line. It takes the check alone, so it can be given to `map`. */
export const reading = (check) => contract.reading(check);

export const messageOf = (check) => conditionOf(check, 'Ready').message;

/** The specs of the checks that `discover` printed, by name. */
export const specsIn = (yaml) =>
  Object.fromEntries(
    readYaml('stdout', yaml).map(({ value }) => [value.metadata.name, value.spec]),
  );

/** A simulated cloud for one test file, and the means to run `check` against it. */
export function useAws(options) {
  const fixture = { runCheck, scenario, expectVerdicts };
  beforeAll(async () => {
    fixture.aws = await startAwsSimulator(options);
  });
  afterAll(() => fixture.aws?.stop());

  function runCheck(objects, options) {
    return contract.runCheck({ adapter: awsAdapter, cloud: fixture.aws }, objects, options);
  }

  /** A new account with one check; `name` is its namespace too. `arrange` may add to the spec. */
  function scenario(name, spec, arrange = () => {}) {
    const account = populate(fixture.aws.addAccount());
    const extra = { spec: {}, secret: {} };
    arrange(account, extra);
    return [
      secretFor(account, name, extra.secret),
      checkFor(account, name, name, { ...spec, ...extra.spec }),
    ];
  }

  /** Runs rows of [spec, arrange, Ready's reading, part of its message] as one file. */
  async function expectVerdicts(rows, options) {
    const objects = rows.flatMap(([spec, arrange], row) => scenario(`row${row}`, spec, arrange));
    const result = await runCheck(objects, options);
    for (const [row, [spec, , wanted, text = '']] of rows.entries()) {
      const check = result.checks[`row${row}`];
      const label = `row ${row}, ${Object.keys(spec)}: ${messageOf(check)}`;
      expect.soft(reading(check), label).toBe(wanted);
      expect.soft(messageOf(check), label).toContain(text);
    }
    return result;
  }

  return fixture;
}

/** The first code block of a language in the manual. */
export const blockOf = (language) =>
  readFileSync(new URL('../../../../docs/aws-checks.md', import.meta.url), 'utf8')
    .split(`\`\`\`${language}\n`)[1]
    .split('```')[0];
