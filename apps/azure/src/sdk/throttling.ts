// Compute's buckets of calls belong to the subscription, so the cluster's own controllers share them.

export const REMAINING_HEADER = 'x-ms-ratelimit-remaining-resource';

/** A minute's refill of the bucket for lists of machines, which holds 900. */
const RESERVE = 300;
const MAX_GAP_MS = 30_000;

/**
 * The time to leave between calls. Below the reserve, a minute's calls take at most half of what
 * is left. The header reads like `Microsoft.Compute/HighCostGet;159`, for each bucket of the call.
 */
export function gapAfter(header: string | undefined): number {
  const counts = [...(header ?? '').matchAll(/(\w{1,80});(\d{1,9})/g)]
    // One resource's own bucket is always small, and says nothing of the others.
    .filter(([, bucket]) => !bucket?.endsWith('Resource'))
    .map(([, , count]) => Number(count));
  const left = Math.min(...counts);
  return left >= RESERVE ? 0 : Math.min(MAX_GAP_MS, 120_000 / left);
}
