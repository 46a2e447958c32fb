import { inChunks, type DiscoveredCheck, type TerraformState } from '@bellwether/core/provider';
import * as z from 'zod';
import {
  awsId,
  clusterName,
  groupName,
  loadBalancerName,
  region as regionName,
  type AwsSpec,
} from '../kind.ts';
import { blocks, targetsIn } from './terraform-targets.ts';

const MAX_IDS = 1000;

/** Version 6 of the provider gives each resource a region. Before it, only the ARN tells. */
const placed = z.object({
  arn: z.string().nullish(),
  region: regionName.optional().catch(undefined),
  subnet_id: z.string().nullish(),
});
type Placed = z.infer<typeof placed> & { address: string };

type Sections = Omit<AwsSpec, 'region' | 'interval'>;
type ListSection = 'subnets' | 'securityGroups' | 'natGateways' | 'instances';

/** An ID for a list, or a whole section that names one resource. */
type Entry = Placed & ({ list: ListSection; id: string } | { name: string; section: Sections });

const group = placed.extend({
  name: groupName,
  min_size: z.int().min(0),
  desired_capacity_type: z.string().nullish(),
  mixed_instances_policy: blocks({
    launch_template: blocks({
      override: blocks({ weighted_capacity: z.coerce.number().catch(1) }),
    }),
  }),
});

/** `min_size` is in the group's own units, of which one instance may give many. */
function fewestInstances(found: z.infer<typeof group>): number {
  const unit = found.desired_capacity_type;
  if (unit && unit !== 'units') return Math.min(found.min_size, 1);
  const weights = (found.mixed_instances_policy ?? [])
    .flatMap((policy) => policy.launch_template ?? [])
    .flatMap((template) => template.override ?? [])
    .map((override) => override.weighted_capacity);
  return Math.ceil(found.min_size / Math.max(1, ...weights));
}

function entriesOf(state: TerraformState, note: (text: string) => void): Entry[] {
  const withId = (prefix: string) => placed.extend({ id: awsId(prefix) });
  const ids = (list: ListSection, prefix: string, ...types: string[]) =>
    state.resources(types, withId(prefix)).map((found) => ({ ...found, list }));
  const balancer = placed.extend({
    name: loadBalancerName,
    instances: z.array(z.string()).nullish(),
  });
  const hasTargets = targetsIn(state);
  const floorOf = ({ address }: Placed, isFilled: boolean) => {
    if (!isFilled)
      note(
        `Leaving out minHealthyTargets: the state registers no lasting targets with ${address}.`,
      );
    return isFilled ? 1 : undefined;
  };
  const instance = withId('i').extend({ instance_state: z.string().nullish() });

  return [
    ...state
      .resources(['aws_vpc', 'aws_default_vpc'], withId('vpc'))
      .map((found) => ({ ...found, name: found.id, section: { vpc: { id: found.id } } })),
    ...ids('subnets', 'subnet', 'aws_subnet', 'aws_default_subnet'),
    ...ids('securityGroups', 'sg', 'aws_security_group', 'aws_default_security_group'),
    ...ids('natGateways', 'nat', 'aws_nat_gateway'),
    ...state.resources(['aws_instance'], instance).flatMap((found) => {
      if (found.instance_state !== 'stopped') return { ...found, list: 'instances' as const };
      note(`Passing over ${found.address}: the state has it stopped.`);
      return [];
    }),
    // An autoscaler moves the desired capacity, and never takes it below the least size.
    ...state.resources(['aws_autoscaling_group'], group).map((found) => ({
      ...found,
      section: { autoScalingGroup: { name: found.name, minReady: fewestInstances(found) } },
    })),
    ...state.resources(['aws_lb', 'aws_alb'], balancer).map((found) => ({
      ...found,
      section: {
        loadBalancer: {
          name: found.name,
          minHealthyTargets: floorOf(found, hasTargets(found.arn ?? '')),
        },
      },
    })),
    ...state.resources(['aws_elb'], balancer).map((found) => ({
      ...found,
      section: {
        loadBalancer: {
          name: found.name,
          classic: true,
          minHealthyTargets: floorOf(found, Boolean(found.instances?.length)),
        },
      },
    })),
    ...state
      .resources(['aws_eks_cluster'], placed.extend({ name: clusterName }))
      .map((found) => ({ ...found, section: { eksCluster: { name: found.name } } })),
  ];
}

interface Scope {
  region: string | undefined;
  account: string | undefined;
}

function ownScope({ arn, region }: Placed): Scope {
  const [, , , inArn, account] = arn?.split(':') ?? [];
  return {
    region: region ?? regionName.safeParse(inArn).data,
    account: /^\d{12}$/.exec(account ?? '')?.[0],
  };
}

/** The one value that all of those have that have any. */
function soleOf(values: (string | undefined)[]): string | undefined {
  const known = new Set(values.filter((value) => value !== undefined));
  return known.size === 1 ? [...known][0] : undefined;
}

/** A NAT gateway has no ARN. It is where its subnet is, or else where all the rest are. */
function scopeFinder(entries: Entry[], defaultRegion: string | undefined) {
  const scopes = entries.map(ownScope);
  const byId = new Map(entries.flatMap((one) => ('id' in one ? [[one.id, ownScope(one)]] : [])));
  const usual = {
    region: soleOf(scopes.map(({ region }) => region)) ?? defaultRegion,
    account: soleOf(scopes.map(({ account }) => account)),
  };
  return (entry: Entry): Scope => {
    const [own, subnet] = [ownScope(entry), byId.get(entry.subnet_id ?? '')];
    return {
      region: own.region ?? subnet?.region ?? usual.region,
      account: own.account ?? subnet?.account ?? usual.account,
    };
  };
}

/** One check for each account and region, and one more for each resource that it has no room for. */
export function fromTerraform(
  state: TerraformState,
  defaultRegion: string | undefined,
  note: (text: string) => void,
): DiscoveredCheck<AwsSpec>[] {
  const entries = entriesOf(state, note);
  const scopeOf = scopeFinder(entries, defaultRegion);
  const isOfManyAccounts = new Set(entries.flatMap((one) => ownScope(one).account ?? [])).size > 1;
  if (isOfManyAccounts) {
    note("The state spans accounts. Give each check its account's credentialsRef or roleArn.");
  }

  const byScope = new Map<string, { region: string; entries: Entry[] }>();
  for (const entry of entries) {
    const { region, account } = scopeOf(entry);
    if (region === undefined) {
      note(`Passing over ${entry.address}: the state does not tell its region. Give --region.`);
      continue;
    }
    const name = isOfManyAccounts && account ? `${account}-${region}` : region;
    const scope = byScope.get(name) ?? { region, entries: [] };
    scope.entries.push(entry);
    byScope.set(name, scope);
  }
  return [...byScope].flatMap(([scope, { region, entries }]) =>
    checksOf(scope, entries).map(({ name, section }) => ({ name, spec: { region, ...section } })),
  );
}

function checksOf(scope: string, entries: Entry[]): { name: string; section: Sections }[] {
  const bySection = new Map<string, { name: string; section: Sections }[]>();
  const add = (name: string, section: Sections) => {
    const [key = ''] = Object.keys(section);
    bySection.set(key, [...(bySection.get(key) ?? []), { name: `${scope}-${name}`, section }]);
  };
  const idsByList = new Map<ListSection, Set<string>>();
  for (const entry of entries) {
    if ('section' in entry) add(entry.name, entry.section);
    else idsByList.set(entry.list, (idsByList.get(entry.list) ?? new Set<string>()).add(entry.id));
  }
  for (const [list, all] of idsByList) {
    const floor = list === 'subnets' && { minFreeAddresses: 1 };
    for (const ids of inChunks([...all].sort(), MAX_IDS)) add(list, { [list]: { ids, ...floor } });
  }

  const parts = [...bySection.values()];
  const sole = parts.filter(({ length }) => length === 1).flat();
  const section = sole.reduce<Sections>((all, part) => ({ ...all, ...part.section }), {});
  return [
    ...(sole.length > 0 ? [{ name: scope, section }] : []),
    ...parts.filter(({ length }) => length > 1).flat(),
  ];
}
