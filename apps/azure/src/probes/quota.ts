import {
  degraded,
  FindingError,
  misconfigured,
  NoAnswerError,
  ready,
  sharedQuery,
  unauthorized,
} from '@bellwether/core/provider';
import { RefusedError } from '../failures.ts';
import type { AzureProbe } from '../sdk/arm.ts';
import { listUsages } from '../sdk/compute.ts';

const usagesIn = sharedQuery(listUsages);

export const quota: AzureProbe<'quota'> = {
  subject: ({ location }) => `the quota of cores in ${location}`,
  async run(section, context) {
    const { location, minFreeCores } = section;
    const usages = await usagesIn(location.toLowerCase(), context).catch(withOwnAdvice);
    const cores = usages.find(({ name }) => name.value === 'cores');
    // As a subscription that has not registered Microsoft.Compute answers.
    if (!cores) throw new NoAnswerError('Compute lists none; is Microsoft.Compute registered?');

    // The number in use is left out: it changes with every machine, and each change would be a write.
    const subject = `${quota.subject(section)}, of ${cores.limit},`;
    if (Math.max(0, cores.limit - cores.currentValue) >= minFreeCores) {
      return ready(`${subject} has at least ${minFreeCores} free`);
    }
    return degraded('QuotaExceeded', `${subject} has fewer than ${minFreeCores} free`, {
      advice: 'Ask Azure for more Total Regional vCPUs, or delete machines.',
      codes: ['ERR_INFRA_QUOTA_EXCEEDED'],
    });
  },
};

/** The error table's advice is for a resource group, and a quota is in none. */
function withOwnAdvice(error: unknown): never {
  if (!(error instanceof RefusedError)) throw error;
  const { status, code, detail: said } = error.refusal;
  if (code && status === 403) {
    const advice =
      'Give the principal Microsoft.Compute/locations/usages/read on the subscription.';
    throw new FindingError(unauthorized(error.message, { said, advice }));
  }
  if (code !== 'NoRegisteredProviderFound') throw error;
  const advice = 'Correct quota.location; "az account list-locations" has the names.';
  throw new FindingError(misconfigured('LocationNotFound', error.message, { said, advice }));
}
