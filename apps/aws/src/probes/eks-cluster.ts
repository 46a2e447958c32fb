import {
  absent,
  camelCase,
  changing,
  codesInText,
  degraded,
  listSome,
  pending,
  ready,
  type Details,
  type Finding,
} from '@bellwether/core/provider';
import type { EksResource } from '../queries/eks.ts';
import type { AwsProbe } from '../sdk/session.ts';
import { about, describeSelection, judgeSelected } from './members.ts';
import { launchFailureCodes } from './scaling-activities.ts';

const plural = 'EKS clusters';

export const eksCluster: AwsProbe<'eksCluster'> = {
  subject: ({ name, tags }) => (name ? `EKS cluster ${name}` : describeSelection(plural, { tags })),
  async run(section, context) {
    const { name = '', tags } = section;
    const eks = await import('../queries/eks.ts');
    async function judge(cluster: EksResource & { id: string }): Promise<Finding> {
      const finding = clusterFinding(cluster);
      // An update of the control plane can last long, and must not hide a broken node group.
      if (finding.outcome !== 'ready' && finding.outcome !== 'changing') return finding;
      return nodeGroupsFinding(await eks.nodeGroupsOf(cluster.id, context)) ?? finding;
    }

    if (tags) {
      const kind = { resource: 'EksCluster', plural, judge };
      return judgeSelected(kind, await eks.clustersWith(tags, context), section, context);
    }
    const subject = eksCluster.subject(section);
    const found = await eks.clusterNamed(name, context);
    if (found) return about(subject, await judge(found));
    return absent('EksCluster', `${subject} not found in ${context.spec.region}`, context);
  },
};

function explain({ health: { issues } }: EksResource, advice: string): Details {
  const said = issues.map(({ code, message }) => (message ? `${code}: ${message}` : code));
  const text = said.sort().join(' ');
  const isDepleted = issues.some(({ code }) => code === 'InsufficientFreeAddresses');
  const isOfLaunch = issues.some(({ code }) => code === 'AsgInstanceLaunchFailures');
  const codes = isOfLaunch ? launchFailureCodes(text) : codesInText(text);
  return { said: text, advice, codes: isDepleted ? ['ERR_INFRA_RESOURCES_DEPLETED'] : codes };
}

function clusterFinding(cluster: EksResource): Finding {
  const state = cluster.status.toLowerCase();
  const reason = `EksClusterStatus${camelCase(state)}`;
  if (state === 'failed' || state === 'deleting') {
    return degraded(reason, state, explain(cluster, 'Make it again, or correct the check.'));
  }
  if (cluster.health.issues.length > 0) {
    const details = explain(cluster, 'Fix what EKS names; it can take hours to notice.');
    return degraded('EksClusterUnhealthy', 'unhealthy', details);
  }
  if (state === 'active') return ready(state);
  const advice = 'Wait for AWS to finish.';
  return (state === 'updating' ? changing : pending)(reason, state, { advice });
}

/** A node group that is being added, resized or deleted is no fault, until EKS finds one in it. */
function isBroken({ status, health }: EksResource): boolean {
  if (status === 'DELETING') return false;
  return status === 'DEGRADED' || status.endsWith('_FAILED') || health.issues.length > 0;
}

function nodeGroupsFinding(groups: ReadonlyMap<string, EksResource>): Finding | undefined {
  const broken = [...groups.keys()].sort().flatMap((name) => {
    const group = groups.get(name);
    return group && isBroken(group) ? [{ name, group }] : [];
  });
  const [first] = broken;
  if (!first) return undefined;
  const names = listSome(broken.map(({ name, group }) => `${name} ${group.status}`));
  const details = explain(first.group, 'Fix what EKS names, or replace the node group.');
  return degraded('EksNodeGroupUnhealthy', `unhealthy, with node group ${names}`, details);
}
