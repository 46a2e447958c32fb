import { FindingError, invalidCredentials, type Provider } from '@bellwether/core/provider';
import {
  accountOf,
  ambientCredentials,
  readCredentials,
  secretsIn,
  type Credentials,
} from './credentials.ts';
import { classify } from './errors.ts';
import { NoCredentialsError } from './failures.ts';
import type { AwsSpec } from './kind.ts';
import { probes } from './probes/index.ts';
import type { Session } from './sdk/session.ts';
import { signIn } from './sdk/sign-in.ts';

type AwsProvider = Provider<AwsSpec, Credentials, Session>;

export const awsProvider: AwsProvider = {
  readCredentials,
  ambientCredentials,
  secretsIn,
  account: accountOf,
  signIn: (credentials, { signal }) => signIn(credentials, signal),
  probes,
  classify,
};

/**
 * For a command that somebody waits for. The default chain says the same when it has no source and
 * when the metadata service missed a beat. A controller must assume the second. Here it is taken for
 * the first, if the chain has never given keys and fails twice.
 */
export function oneShotProvider(): AwsProvider {
  let hasHadKeys = false;
  return {
    ...awsProvider,
    async signIn(credentials, { signal }) {
      for (let attempt = 1; ; attempt++) {
        try {
          const signedIn = await signIn(credentials, signal);
          hasHadKeys ||= credentials.identity.type === 'ambient';
          return signedIn;
        } catch (error) {
          if (!(error instanceof NoCredentialsError) || hasHadKeys) throw error;
          if (attempt === 1) continue;
          const advice = 'Set AWS_PROFILE or the AWS_* keys, or renew your sign-in.';
          throw new FindingError(invalidCredentials(error.message, { advice }));
        }
      }
    },
  };
}
