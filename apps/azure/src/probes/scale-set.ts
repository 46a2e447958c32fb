import {
  ready,
  summarizeFindings,
  summarizeMembers,
  tooFewMatches,
  type Finding,
} from '@bellwether/core/provider';
import type { AzureProbe, AzureProbeContext } from '../sdk/arm.ts';
import type { ListContext } from '../sdk/collection.ts';
import { instancesOf, scaleSets, type ScaleSet } from '../sdk/compute.ts';
import { probeDeployed } from './deployment.ts';
import { machineState } from './machine-state.ts';
import { provisioningFinding } from './provisioning.ts';
import { confirmingLoss, groupAbsent, memberState, select, withTags } from './selection.ts';

const resource = 'VMSS';

export const scaleSet: AzureProbe<'scaleSet'> = {
  subject: ({ name = '', tags }) => (tags ? withTags('scale sets', tags) : `scale set ${name}`),
  run(section, context) {
    const { name = '', tags, deployment, minReady, minMatches } = section;
    const subject = scaleSet.subject(section);
    if (!tags) {
      const probe = () => probeNamed(context, { name, subject, minReady });
      return probeDeployed(context, { resource, subject, deployment, probe });
    }
    return confirmingLoss(context, async (attempt) => {
      const all = await scaleSets.all(attempt);
      if (!all) return groupAbsent(resource, attempt);
      const sets = select(all, tags, subject);
      const states = new Map(sets.map((set) => [set.name, memberState(resource, set)]));
      const count = [...states.values()].filter((state) => state !== 'leaving').length;
      const tooFew = tooFewMatches({ resource, plural: subject, count }, minMatches, attempt);
      if (tooFew) return tooFew;
      return minReady && sets.length > 0
        ? countInstances(attempt, sets, { subject, minReady })
        : summarizeMembers({ resource, plural: subject, states, minReady }, attempt);
    });
  },
};

async function probeNamed(
  context: AzureProbeContext,
  { name, subject, minReady }: { name: string; subject: string; minReady: number | undefined },
): Promise<Finding | undefined> {
  const found = await scaleSets.find(context, name);
  if (!found) return undefined;
  const describe = (state: string) => `${subject} is ${state}`;
  const model = provisioningFinding(resource, found.provisioningState, describe);
  if (minReady === undefined || model.outcome === 'pending') return model;
  if (minReady === 0) return model.outcome === 'changing' ? ready(describe('provisioned')) : model;
  return confirmingLoss(context, (attempt) =>
    countInstances(attempt, [{ ...found, name }], { subject, minReady }),
  );
}

/** One failed instance makes its whole set read Failed, so that counts only if too few are ready. */
async function countInstances(
  context: ListContext,
  sets: readonly ScaleSet[],
  { subject, minReady }: { subject: string; minReady: number },
): Promise<Finding> {
  const staying = sets.filter((set) => memberState(resource, set) !== 'leaving');
  const instances = await Promise.all(staying.map((set) => instancesOf(context, set)));
  const plural = `instances of ${subject}`;
  const states = new Map(
    select(instances.flat(), {}, plural).map((instance) => [instance.name, machineState(instance)]),
  );
  const finding = summarizeMembers({ resource: 'VMSSInstance', plural, states, minReady }, context);
  if (finding.outcome === 'ready') return finding;

  const models = summarizeFindings(
    'scale sets',
    new Map(
      staying.map((set) => [
        set.name,
        provisioningFinding(resource, set.provisioningState, (state) => state),
      ]),
    ),
  );
  return models.outcome === 'degraded'
    ? { ...models, message: `${finding.message}; ${models.message}` }
    : finding;
}
