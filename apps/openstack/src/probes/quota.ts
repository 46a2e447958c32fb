import { degraded, ready, sharedQuery, type Finding, type Probe } from '@bellwether/core/provider';
import type { OpenStackSpec, Section } from '../kind.ts';
import { readQuota, type Quota } from '../sdk/nova.ts';
import type { Session } from '../sdk/session.ts';

/** Unified limits give 0 for a limit that is not set, which Nova need not enforce. */
const isUnset = ({ limit, used }: Quota['cores']) => limit === 0 && used > 0;

function verdictOn(section: Section<'quota'>, { cores, instances }: Quota): Finding {
  const asked = [
    { plural: 'cores', needed: section.minFreeCores, ...cores },
    { plural: 'instances', needed: section.minFreeInstances, ...instances },
  ].flatMap(({ needed, ...rest }) => (needed === undefined ? [] : [{ needed, ...rest }]));

  const shortages = asked
    .filter((each) => !isUnset(each))
    .filter(({ needed, limit, used }) => limit >= 0 && limit - used < needed)
    .map(
      ({ plural, needed, limit, used }) =>
        `${Math.max(limit - used, 0)} of ${limit} ${plural} free, below the ${needed} needed`,
    );
  if (shortages.length > 0) {
    return degraded('QuotaExceeded', `the project's quota has ${shortages.join(', and ')}`, {
      advice: 'Have the quota raised, or delete servers.',
      codes: ['ERR_INFRA_QUOTA_EXCEEDED'],
    });
  }
  // Without the use, which would rewrite the status at each scaling.
  const room = asked
    .map((each) => `${each.plural}: ${isUnset(each) ? 'no limit known' : each.needed}`)
    .join(', ');
  return ready(`the project's quota has the room needed (${room})`);
}

const projectQuota = sharedQuery<OpenStackSpec, Session, null, Quota>((_, account) =>
  readQuota(account),
);

export const quota: Probe<Section<'quota'>, OpenStackSpec, Session> = {
  subject: () => "the project's quota",
  run: async (section, context) => verdictOn(section, await projectQuota(null, context)),
};
