import type { HttpClient } from '@azure/core-rest-pipeline';
import {
  ClientCertificateCredential,
  ClientSecretCredential,
  DefaultAzureCredential,
  WorkloadIdentityCredential,
  type AccessToken,
  type ClientSecretCredentialOptions,
  type TokenCredential,
} from '@azure/identity';
import { NoAnswerError } from '@bellwether/core/provider';
import { usablePem } from '../certificate.ts';
import type { Credentials } from '../credentials.ts';
import type { Endpoints } from '../endpoints.ts';
import { exchange, network, singleAttempt } from './http.ts';

function credentialFor(
  credentials: Credentials,
  options: ClientSecretCredentialOptions,
): TokenCredential {
  switch (credentials.type) {
    case 'clientSecret': {
      const { tenantId, clientId, clientSecret } = credentials;
      return new ClientSecretCredential(tenantId, clientId, clientSecret, options);
    }
    case 'clientCertificate': {
      const { tenantId, clientId, sendCertificateChain } = credentials;
      const certificate = usablePem(credentials.certificate, credentials.password);
      return new ClientCertificateCredential(
        tenantId,
        clientId,
        { certificate },
        { ...options, sendCertificateChain },
      );
    }
    case 'workloadIdentity': {
      const { tenantId, clientId, tokenFilePath } = credentials;
      return new WorkloadIdentityCredential({ ...options, tenantId, clientId, tokenFilePath });
    }
    case 'ambient':
      return new DefaultAzureCredential(options);
  }
}

const noToken: Record<Credentials['type'], string> = {
  clientSecret: 'Entra ID answered 200 with no token',
  clientCertificate: 'Entra ID answered 200 with no token',
  workloadIdentity: 'workload identity gave no token: is AZURE_FEDERATED_TOKEN_FILE readable?',
  ambient:
    'no identity gave a token: tried the AZURE_* variables, workload identity, managed identity and "az login"',
};

const isForEntra = (url: string) => new URL(url).pathname.includes('/v2.0/');

/** A new credential object each time: MSAL's token cache and its throttling go with the old one. */
export async function fetchToken(
  credentials: Credentials,
  endpoints: Endpoints,
  signal: AbortSignal,
): Promise<AccessToken> {
  // The SDK reports an outage and a wrong secret as the same error, so keep the real one.
  let failure: unknown;
  const httpClient: HttpClient = {
    async sendRequest(request) {
      // A managed identity is asked on the metadata service: never through a proxy, and free of this
      // sign-in's signal, since MSAL keeps its first HTTP client for that for ever.
      if (!isForEntra(request.url)) return network.sendRequest({ ...request, agent: undefined });
      try {
        return (await exchange('Entra ID', request, signal)).response;
      } catch (error) {
        failure ??= error;
        throw error;
      }
    },
  };

  const credential = credentialFor(credentials, {
    ...singleAttempt,
    httpClient,
    authorityHost: endpoints.authority,
    // The operator chose the authority; the SDK would ask Microsoft's public one to vouch for it.
    disableInstanceDiscovery: true,
  });
  try {
    const token = await credential.getToken(`${endpoints.arm}/.default`, { abortSignal: signal });
    if (token) return token;
  } catch (cause) {
    failure ??= new NoAnswerError(noToken[credentials.type], { cause });
  }
  throw failure instanceof Error ? failure : new NoAnswerError(noToken[credentials.type]);
}
