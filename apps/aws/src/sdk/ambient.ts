// The process's own identity, from the SDK's default chain.
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import type { Keys } from '../credentials.ts';
import { hasCode, NoCredentialsError } from '../failures.ts';
import { onAwsTime, translate } from './exchange.ts';
import { handle } from './http.ts';
import { clientOptions } from './session.ts';

export type ExpiringKeys = Keys & { expiration?: Date | undefined };

/** STS now and then refuses a good web identity token, so only a second refusal counts. */
export function ambientKeys(region: string, signal: AbortSignal): Promise<ExpiringKeys> {
  return askChain(region, signal).catch((error: unknown) => {
    if (!hasCode(error, 'InvalidIdentityToken')) throw error;
    return askChain(region, signal);
  });
}

async function askChain(region: string, abortSignal: AbortSignal): Promise<ExpiringKeys> {
  const requestHandler = {
    handle: (request: Parameters<typeof handle>[0]) => handle(request, { abortSignal }),
  };
  try {
    // A new chain each time, which reads the files again: core asks only when it needs fresh keys.
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await onAwsTime(
      (systemClockOffset) =>
        defaultProvider({
          ignoreCache: true,
          clientConfig: { ...clientOptions(region), requestHandler, systemClockOffset },
        })(),
    );
    return { accessKeyId, secretAccessKey, sessionToken, expiration };
  } catch (error) {
    if (!(error instanceof Error) || !error.name.endsWith('ProviderError')) {
      throw translate('sts:AssumeRole', error);
    }
    throw new NoCredentialsError();
  }
}
