import type { AzureProbe } from '../sdk/arm.ts';
import { getScaleSet } from '../sdk/compute.ts';
import { probeDeployed } from './deployment.ts';

export const scaleSet: AzureProbe<'scaleSet'> = {
  subject: ({ name }) => `scale set ${name}`,
  run: (section, context) =>
    probeDeployed(context, {
      resource: 'VMSS',
      subject: scaleSet.subject(section),
      deployment: section.deployment,
      get: () => getScaleSet(context, section.name),
    }),
};
