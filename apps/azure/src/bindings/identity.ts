import {
  FindingError,
  invalidCredentials,
  optionalText,
  secretLine,
  type IdentityKind,
  type IdentityReader,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { isTenantId, type Credentials } from '../credentials.ts';
import { guidPattern } from '../kind.ts';

const id = z.string().trim().toLowerCase();

const identitySpec = z.object({
  type: z.string(),
  tenantID: id.refine(isTenantId, 'must be a GUID or a domain'),
  clientID: id.regex(guidPattern, 'must be a GUID'),
  clientSecret: z.object({ name: optionalText, namespace: optionalText }).prefault({}),
});

const azureClusterIdentity: IdentityKind<z.infer<typeof identitySpec>> = {
  kind: 'AzureClusterIdentity',
  versions: ['v1beta1'],
  scope: 'Namespaced',
  emptySelectorAllowsAll: false,
  spec: identitySpec,
};

/** `tokenFilePath` holds the controller's projected service account token. */
export async function credentialsOfIdentity(
  ref: { namespace: string; name: string },
  reader: IdentityReader,
  tokenFilePath: string | undefined,
): Promise<Credentials> {
  const identity = await reader.identity(azureClusterIdentity, ref);
  const app = { tenantId: identity.tenantID, clientId: identity.clientID };
  const unusable = (cause: string, advice: string) => {
    const message = `AzureClusterIdentity ${ref.namespace}/${ref.name} cannot be used: ${cause}`;
    return new FindingError(invalidCredentials(message, { advice }));
  };

  switch (identity.type) {
    case 'ServicePrincipal':
    case 'ManualServicePrincipal': {
      const { name, namespace = ref.namespace } = identity.clientSecret;
      if (!name) throw unusable('spec.clientSecret.name is required', 'Name its Secret.');
      const secret = await reader.secret({ namespace, name });
      try {
        return { type: 'clientSecret', ...app, clientSecret: secretLine(secret, 'clientSecret') };
      } catch (error) {
        if (!(error instanceof FindingError)) throw error;
        throw unusable(`in Secret ${namespace}/${name}, ${error.message}`, 'Correct the Secret.');
      }
    }
    case 'WorkloadIdentity':
      if (tokenFilePath) return { type: 'workloadIdentity', ...app, tokenFilePath };
      throw unusable(
        'the controller has no AZURE_FEDERATED_TOKEN_FILE',
        "Turn on workload identity for the controller's pod.",
      );
    default:
      throw unusable(
        `type ${identity.type} is not supported`,
        'Use an identity of type ServicePrincipal or WorkloadIdentity.',
      );
  }
}
