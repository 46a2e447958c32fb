// Asks as each section's own probe does, so what is printed is what `check` will judge.
import {
  absent,
  FindingError,
  pinned,
  type DiscoveredCheck,
  type DiscoveryContext,
  type Tags,
} from '@bellwether/core/provider';
import { isDenied, type RefusedError } from '../failures.ts';
import type { AwsSpec } from '../kind.ts';
import { isBeingDeleted } from '../probes/auto-scaling-group.ts';
import { probes } from '../probes/index.ts';
import { isDeleted } from '../probes/network.ts';
import { groups } from '../queries/auto-scaling.ts';
import { clusterNamed, clustersWith, nodeGroupsOf } from '../queries/eks.ts';
import { loadBalancers as classicBalancers } from '../queries/elb.ts';
import { loadBalancers } from '../queries/elbv2.ts';
import type { TargetGroup } from '../queries/load-balancers.ts';
import type { Lookup } from '../queries/lookup.ts';
import { natGateways, securityGroups, subnets, vpcs } from '../queries/network.ts';
import type { AwsAccount, AwsContext, Session } from '../sdk/session.ts';

export function fromCloud(
  { region, tags, eksCluster }: { region: string; tags: Tags; eksCluster: string | undefined },
  discovery: DiscoveryContext<AwsSpec, Session>,
): Promise<DiscoveredCheck<AwsSpec>[]> {
  return discovery.inAccount({ region, interval: '5m' }, async (account) => {
    const search = new Search(account, tags, discovery);
    const parts = eksCluster ? await partsOf(eksCluster, search.context) : {};
    const vpc = parts.vpc ?? (await search.counted('vpc', vpcs));
    const someSubnets = parts.subnets ?? (await search.counted('subnets', subnets));
    const sections = {
      vpc,
      subnets: someSubnets && { ...someSubnets, minFreeAddresses: 1 },
      securityGroups:
        parts.securityGroups ?? (await search.counted('securityGroups', securityGroups)),
      natGateways: await search.counted('natGateways', natGateways, isDeleted),
      instances: await search.instances(),
      autoScalingGroup: await search.counted('autoScalingGroup', groups, isBeingDeleted),
      eksCluster:
        parts.eksCluster ??
        (await search.counted('eksCluster', { byTags: clustersWith }, isDeleting)),
    };
    // A check has room for one kind of load balancer, so a second kind gets a check of its own.
    const [loadBalancer, second] = [await search.balancers(), await search.balancers(true)].filter(
      Boolean,
    );

    if (!eksCluster && !search.hasFound) {
      if (search.refusal) throw search.refusal;
      return [];
    }
    const name = nameFor(tags);
    return [
      { name, spec: { region, ...sections, loadBalancer } },
      ...(second ? [{ name: `${name}-classic`, spec: { region, loadBalancer: second } }] : []),
    ];
  });
}

/** The sections that EKS itself can name. */
async function partsOf(name: string, context: AwsContext): Promise<Partial<AwsSpec>> {
  const cluster = await clusterNamed(name, context);
  if (!cluster) {
    const message = `EKS cluster ${name} not found in ${context.spec.region}`;
    throw new FindingError(absent('EksCluster', message, context));
  }
  const { vpcId, subnetIds, securityGroupIds, clusterSecurityGroupId } = cluster.resourcesVpcConfig;
  const groups = [...(await nodeGroupsOf(name, context)).values()];
  const staying = groups.filter((group) => !isDeleting(group));
  return {
    vpc: vpcId ? { id: vpcId } : undefined,
    subnets: naming([...subnetIds, ...staying.flatMap(({ subnets }) => subnets)]),
    securityGroups: naming([clusterSecurityGroupId ?? [], securityGroupIds].flat()),
    eksCluster: { name },
  };
}

const isDeleting = ({ status }: { status: string }) => status === 'DELETING';

const naming = (ids: string[]) => (ids.length > 0 ? { ids: [...new Set(ids)].sort() } : undefined);

/** `team=a` gives `a`, and `kubernetes.io/cluster/prod=owned` gives `prod`. */
const nameFor = (tags: Tags) =>
  Object.entries(tags)
    .map(([key, value]) =>
      /^(\*|owned|shared|1|true|)$/.test(value) ? key.split('/').at(-1) : value,
    )
    .join('-');

class Search {
  readonly context: AwsContext;
  hasFound = false;
  /** The first call that was not allowed. */
  refusal: RefusedError | undefined;

  constructor(
    account: AwsAccount,
    private readonly tags: Tags,
    private readonly discovery: DiscoveryContext<AwsSpec, Session>,
  ) {
    const together: AwsContext['together'] = (batch, ids) => batch.fetch(ids, account);
    this.context = { ...account, together, hasBeenReady: false, ageMs: Infinity };
  }

  counted<Item>(
    section: string,
    lookup: Pick<Lookup<Item>, 'byTags'>,
    isLeaving?: (item: Item) => boolean,
  ) {
    return this.#section(section, { tags: this.tags }, async () => {
      const found = await lookup.byTags(this.tags, this.context);
      const { length } = [...found.values()].filter((item) => !isLeaving?.(item));
      return length > 0 ? { minMatches: pinned(length) } : undefined;
    });
  }

  /** They scale by themselves, so they get no count. */
  instances() {
    const selector = { tags: this.tags };
    return this.#section('instances', selector, async () => {
      const { reason } = await probes.instances.run(selector, this.context);
      return reason.endsWith('NotFound') ? undefined : {};
    });
  }

  balancers(classic?: true) {
    const api = classic ? classicBalancers : loadBalancers;
    const label = classic ? 'a classic loadBalancer' : 'loadBalancer';
    return this.#section(label, { tags: this.tags, classic }, async () => {
      const found = [...(await api.byTags(this.tags, this.context)).values()];
      if (found.length === 0) return undefined;
      const targets = await this.#section(
        'minHealthyTargets',
        { minHealthyTargets: 1 },
        async () => {
          const groups = found.map(({ ref }) => api.targetGroupsOf(ref, this.context));
          if (shouldHaveTargets(await Promise.all(groups))) return {};
          this.discovery.note(
            `Leaving out minHealthyTargets: ${label} has no targets registered yet.`,
          );
          return undefined;
        },
      );
      this.hasFound = true;
      return { minMatches: pinned(found.length), ...targets };
    });
  }

  /** `fields` with what `look` adds to them, or nothing if it finds nothing. */
  async #section<Fields, More>(
    name: string,
    fields: Fields,
    look: () => Promise<More | undefined>,
  ): Promise<(Fields & Partial<More>) | undefined> {
    let more: Partial<More> | undefined = {};
    try {
      more = await look();
      this.hasFound ||= more !== undefined;
    } catch (error) {
      if (!isDenied(error)) throw error;
      this.refusal ??= error;
      this.discovery.denied(name, `${error.refusal.action} is not allowed`);
    }
    return more && { ...fields, ...more };
  }
}

/** Some have no target until a workload comes. But targets of which none is healthy are a fault. */
function shouldHaveTargets(balancers: TargetGroup[][]): boolean {
  const isFilled = ({ targets }: TargetGroup) => targets.length > 0;
  const isDown = (group: TargetGroup) =>
    isFilled(group) && group.targets.every(({ health }) => health !== 'healthy');
  return (
    balancers.flat().some(isDown) || balancers.every((own) => own.length > 0 && own.every(isFilled))
  );
}
