// Trouble lowers the load: the faults that could raise it, and the judge of calls and writes.
import { setTimeout as sleep } from 'node:timers/promises';
import { adapters, type Environment } from './environment.ts';
import { RETRY_AFTER_MS, type WriteAttempt } from './status-webhook.ts';
import { INTERVAL_MS, type Tenant } from './tenant.ts';

const INTERVALS = 8;
const WINDOW_MS = INTERVALS * INTERVAL_MS;
/** A window may catch one more probe of a check, and a changed verdict is probed once more, early. */
const SPARE_PROBES = 2;

interface LoadFault {
  /** Gives the function that ends it. */
  begin: (tenant: Tenant, environment: Environment) => () => unknown;
  /** The probes of a check that it may cost beyond the calm rate. */
  spareProbes: number;
  /** Whether it gives a controller something to write. Then a check has one write an interval at most. */
  writes: boolean;
  /** The least time between the first two tries of a write. */
  retryAfterMs?: number;
}

/** Until it is ended. What fails is left out, since another fault may have taken the object or the API server. */
function repeat(action: () => Promise<unknown>): () => Promise<void> {
  const ending = new AbortController();
  const running = (async () => {
    while (!ending.signal.aborted) await Promise.allSettled([action(), sleep(400)]);
  })();
  return () => {
    ending.abort();
    return running;
  };
}

const refusing =
  (as: 'forbidden' | 'tooManyRequests'): LoadFault['begin'] =>
  (tenant, { statusWebhook }) => {
    const end = statusWebhook.refuse(tenant.namespace, as);
    tenant.put('degraded');
    return end;
  };

export const loadFaults: Record<string, LoadFault> = {
  'a cloud throttles with no Retry-After': {
    begin: ({ account }) => account.failReads({ kind: 'status', status: 429 }),
    spareProbes: 0,
    writes: true,
  },
  'status writes are refused': {
    begin: refusing('forbidden'),
    spareProbes: SPARE_PROBES,
    writes: true,
  },
  'the API server answers 429': {
    begin: refusing('tooManyRequests'),
    spareProbes: SPARE_PROBES,
    writes: true,
    retryAfterMs: RETRY_AFTER_MS,
  },
  'another writer changes statuses': {
    begin: (tenant) => repeat(() => tenant.overwriteStatuses()),
    spareProbes: SPARE_PROBES,
    writes: true,
  },
  'a Secret is annotated': {
    begin: (tenant) => repeat(() => tenant.annotateSecret()),
    spareProbes: SPARE_PROBES,
    writes: false,
  },
};

/**
 * Plays each fault on one account of each cloud, all at once, while all is ready. The cloud's other
 * accounts give the calm rate, so that a busy machine slows both alike.
 */
export async function judgeLoad(environment: Environment, violation: (what: string) => void) {
  const { tenants, statusWebhook } = environment;
  const kinds = Object.entries(loadFaults);
  const attempts: WriteAttempt[] = [];
  statusWebhook.onAttempt = (attempt) => attempts.push(attempt);
  const trials = Object.entries(adapters).flatMap(([app, adapter]) =>
    tenants
      .filter((tenant) => tenant.adapter === adapter)
      .map((tenant, index) => {
        const [name = 'calm', fault] = kinds[index] ?? [];
        const before = tenant.account.reads();
        return { app, name, fault, tenant, before, end: fault?.begin(tenant, environment) };
      }),
  );
  await sleep(WINDOW_MS);
  statusWebhook.onAttempt = undefined;
  const results = trials.map((trial) => ({
    ...trial,
    calls: trial.tenant.account.reads() - trial.before,
    writes: attempts.filter(({ namespace }) => namespace === trial.tenant.namespace),
  }));
  for (const { end, tenant } of trials) {
    await end?.();
    tenant.put('ready');
  }

  const perMinute = (count: number) => String(Math.round((count * 60_000) / WINDOW_MS));
  console.log("An account's calls and writes a minute, each with its bound:");
  for (const { app, name, fault, tenant, calls, writes } of results) {
    const calm = results.filter((other) => other.app === app && !other.fault);
    const calmCalls = Math.max(...calm.map((other) => other.calls));
    const mostCalls = calmCalls * (1 + (fault?.spareProbes ?? 0) / INTERVALS);
    const mostWrites = fault?.writes ? INTERVALS * tenant.checkNames.length : 0;
    const figures = [calls, mostCalls, writes.length, mostWrites].map(perMinute);
    console.log(`${figures.map((figure) => figure.padStart(6)).join('')}  ${app}: ${name}`);

    const [first, second] = writes.filter((write) => write.name === writes[0]?.name);
    const problems = [
      calls > mostCalls && 'too many calls',
      writes.length > mostWrites && 'too many writes',
      (calls === 0 || (fault?.writes && !first)) && 'nothing to measure',
      first &&
        second &&
        second.at - first.at < (fault?.retryAfterMs ?? 0) &&
        'Retry-After is ignored',
    ];
    for (const problem of problems) if (problem) violation(`${app}: ${name}: ${problem}`);
  }
}
