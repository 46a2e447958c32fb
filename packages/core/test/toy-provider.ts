import { vi } from 'vitest';
import { CloudAccess } from '../src/cloud/cloud-access.ts';
import { Metrics } from '../src/runtime/metrics.ts';
import { ready } from '../src/status/finding.ts';
import { testContext } from './context.ts';

/** An error that the toy provider's table knows. */
export class ToyError extends Error {
  constructor(readonly finding) {
    super('the toy cloud refused');
  }
}

/** A request that is never answered. */
export const hang = () => new Promise(() => undefined);

/**
 * A provider for `toyKind` behind a real CloudAccess. Sessions are numbered from 1, and `cloud`
 * holds the mock that answers each section's call.
 */
export function toyAccess(overrides = {}) {
  const cloud = {
    network: vi.fn(async () => ready('the network is up')),
    servers: vi.fn(async () => ready('the servers are up')),
  };
  const probeOf = (section) => ({
    subject: () => `the ${section}`,
    run: (named, context) => context.call(section, () => cloud[section](named, context)),
  });
  let sessions = 0;
  const provider = {
    readCredentials: (secret) => secret,
    ambientCredentials: () => ({ user: 'ambient', password: 'ambient-password' }),
    secretsIn: ({ password }) => [password],
    account: ({ user }) => user,
    signIn: vi.fn(async () => ({ session: ++sessions, secrets: [`token-number-${sessions}`] })),
    classify: vi.fn((error) => (error instanceof ToyError ? error.finding : undefined)),
    probes: { network: probeOf('network'), servers: probeOf('servers') },
  };
  const flags = { cloudQps: 10, cloudTimeout: 10_000, ...overrides };
  const [context, metrics] = [testContext(), new Metrics()];
  const access = new CloudAccess(provider, flags, metrics, context);
  return { cloud, provider, flags, context, metrics, access };
}
