import {
  absent,
  camelCase,
  changing,
  degraded,
  pending,
  ready,
  summarizeFindings,
  type Finding,
  type MemberState,
} from '@bellwether/core/provider';
import { aksClusters, type AksCluster } from '../sdk/aks.ts';
import type { AzureProbe } from '../sdk/arm.ts';
import { probeSelected, withTags } from './selection.ts';

const resource = 'AksCluster';
const FAILED = new Set(['Failed', 'Canceled']);
/** The cluster serves all through these, and an upgrade outlasts any grace period. */
const SERVING = /^(Succeeded|Updating|Scaling|Upgrading|Refreshing|Migrating)/;
/** It does not serve in these. */
const NOT_UP = new Set(['Creating', 'Starting', 'Deleting', 'Deleted']);
const wait = { advice: 'Wait for Azure to finish.' };
const repair = 'Find the cause in its activity log, then run "az aks update".';

export const aksCluster: AzureProbe<'aksCluster'> = {
  subject: ({ name = '', tags }) => (tags ? withTags('AKS clusters', tags) : `AKS cluster ${name}`),
  async run(section, context) {
    const { name = '', tags } = section;
    const subject = aksCluster.subject(section);
    if (tags) {
      const selection = { ...section, tags, resource, plural: subject, from: aksClusters, stateOf };
      return probeSelected(context, selection);
    }
    const found = await aksClusters.find(context, name);
    const where = `resource group ${context.spec.resourceGroup}`;
    if (!found) return absent(resource, `${subject} is not in ${where}`, context);
    const finding = clusterFinding(found);
    return { ...finding, message: `${subject} is ${finding.message}` };
  },
};

function stateOf(cluster: AksCluster): MemberState {
  const state = camelCase(cluster.provisioningState);
  if (state === 'Creating') return 'starting';
  return state === 'Deleting' ? 'leaving' : clusterFinding(cluster);
}

/** Its message is the state alone. */
export function clusterFinding({ provisioningState, powerState, pools }: AksCluster): Finding {
  const state = camelCase(provisioningState);
  const reason = `${resource}ProvisioningState${state}`;
  const message = `in provisioning state ${state}`;
  if (FAILED.has(state)) return degraded(reason, message, { advice: repair });
  if (state === 'Stopping' || (powerState === 'Stopped' && state !== 'Starting')) {
    return degraded(`${resource}Stopped`, 'stopped', { advice: 'Start it with "az aks start".' });
  }
  if (NOT_UP.has(state)) return pending(reason, message, wait);

  const byName = new Map(pools.map((pool) => [pool.name, poolFinding(pool)]));
  const summary = summarizeFindings('pools', byName);
  if (summary.outcome !== 'ready')
    return { ...summary, message: `running, with ${summary.message}` };
  // AKS publishes no full list of its states, such as `RotatingClusterCertificates` and `Canceling`.
  return SERVING.test(state)
    ? ready('running, and no pool has failed')
    : changing(reason, message, wait);
}

/** A pool that is being added, scaled, stopped or deleted is how a cluster scales. */
function poolFinding({ provisioningState }: AksCluster['pools'][number]): Finding {
  const state = camelCase(provisioningState);
  return FAILED.has(state)
    ? degraded(`AksPoolProvisioningState${state}`, `in provisioning state ${state}`, {
        advice: 'Find the cause in the activity log, then run "az aks nodepool update".',
      })
    : ready(state);
}
