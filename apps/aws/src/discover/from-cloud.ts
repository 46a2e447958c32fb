// Runs each section's own probe with the selector, so what is printed is what `check` will judge.
import {
  formatFinding,
  type DiscoveredCheck,
  type DiscoveryContext,
  type Finding,
  type Tags,
} from '@bellwether/core/provider';
import { isDenied, type RefusedError } from '../failures.ts';
import type { AwsSpec } from '../kind.ts';
import { probes } from '../probes/index.ts';
import type { AwsAccount, AwsContext, Session } from '../sdk/session.ts';

const plainSections = [
  'vpc',
  'subnets',
  'securityGroups',
  'natGateways',
  'instances',
  'autoScalingGroup',
  'eksCluster',
] as const;

export function fromCloud(
  region: string,
  tags: Tags,
  discovery: DiscoveryContext<AwsSpec, Session>,
): Promise<DiscoveredCheck<AwsSpec>[]> {
  return discovery.inAccount({ region, interval: '5m' }, async (account) => {
    const search = new Search(account, tags, discovery.note);
    const sections: Partial<AwsSpec> = {};
    for (const section of plainSections) {
      const probe = () => probes[section].run({ tags }, search.context);
      if (await search.finds(section, probe)) sections[section] = { tags };
    }
    // A check has room for one kind of load balancer, so a second kind gets a check of its own.
    const [first, second] = [...(await search.balancers()), ...(await search.balancers(true))];
    if (first) sections.loadBalancer = first;

    if (Object.keys(sections).length === 0) {
      if (search.refusal) throw search.refusal;
      return [];
    }
    const name = nameFor(tags);
    return [
      { name, spec: { region, ...sections } },
      ...(second ? [{ name: `${name}-classic`, spec: { region, loadBalancer: second } }] : []),
    ];
  });
}

/** `team=a` gives `a`, and `kubernetes.io/cluster/prod=owned` gives `prod`. */
const nameFor = (tags: Tags) =>
  Object.entries(tags)
    .map(([key, value]) =>
      /^(\*|owned|shared|1|true|)$/.test(value) ? key.split('/').at(-1) : value,
    )
    .join('-');

class Search {
  readonly context: AwsContext;
  /** The first call that was not allowed. */
  refusal: RefusedError | undefined;

  constructor(
    account: AwsAccount,
    private readonly tags: Tags,
    private readonly note: (text: string) => void,
  ) {
    const together: AwsContext['together'] = (batch, ids) => batch.fetch(ids, account);
    this.context = { ...account, together, hasBeenReady: false, ageMs: Infinity };
  }

  async finds(section: string, probe: () => Promise<Finding>): Promise<boolean> {
    const finding = await this.#unlessDenied(section, probe);
    return finding !== undefined && !finding.reason.endsWith('NotFound');
  }

  /** Asks for a healthy target only where there is one now: some have none until a workload comes. */
  async balancers(classic?: true): Promise<NonNullable<AwsSpec['loadBalancer']>[]> {
    const section = { tags: this.tags, classic };
    const label = classic ? 'classic load balancers' : 'loadBalancer';
    if (!(await this.finds(label, () => probes.loadBalancer.run(section, this.context)))) return [];

    const withTargets = { ...section, minHealthyTargets: 1 };
    const finding = await this.#unlessDenied('minHealthyTargets', () =>
      probes.loadBalancer.run(withTargets, this.context),
    );
    if (finding?.outcome === 'ready') return [withTargets];
    if (finding) {
      const { message } = formatFinding({ ...finding, said: undefined, advice: undefined });
      this.note(`Leaving out minHealthyTargets: ${message}`);
    }
    return [section];
  }

  async #unlessDenied(what: string, probe: () => Promise<Finding>): Promise<Finding | undefined> {
    try {
      return await probe();
    } catch (error) {
      if (!isDenied(error)) throw error;
      this.refusal ??= error;
      this.note(`Leaving out ${what}: ${error.refusal.action} is not allowed.`);
      return undefined;
    }
  }
}
