import {
  FindingError,
  invalidCredentials,
  optionalSecretLine,
  optionalText,
  secretLine,
  type IdentityKind,
  type IdentityReader,
  type SecretData,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { usablePem } from '../certificate.ts';
import { isTenantId, type Credentials } from '../credentials.ts';
import { guidPattern } from '../kind.ts';

const id = z.string().trim().toLowerCase();

const identitySpec = z.object({
  type: z.string(),
  tenantID: id.refine(isTenantId, 'must be a GUID or a domain'),
  clientID: id.regex(guidPattern, 'must be a GUID'),
  clientSecret: z.object({ name: optionalText, namespace: optionalText }).prefault({}),
  certPath: optionalText,
});

const azureClusterIdentity: IdentityKind<z.infer<typeof identitySpec>> = {
  kind: 'AzureClusterIdentity',
  versions: ['v1beta1'],
  scope: 'Namespaced',
  emptySelectorAllowsAll: false,
  spec: identitySpec,
};

/** The Azure provider's code reads the key `clientSecret`. Its manual has `certificate` and `password`. */
function certificateIn(secret: SecretData) {
  const key = !secret.clientSecret && secret.certificate ? 'certificate' : 'clientSecret';
  const password = optionalSecretLine(secret, 'password');
  const certificate = usablePem(secret[key] ?? '', password, {
    certificate: key,
    password: 'password',
  });
  return { certificate, password: undefined, sendCertificateChain: false };
}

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

  async function fromSecret<T>(read: (secret: SecretData) => T): Promise<T> {
    const { name, namespace = ref.namespace } = identity.clientSecret;
    if (!name) throw unusable('spec.clientSecret.name is required', 'Name its Secret.');
    return reader.secret({ namespace, name }, read);
  }

  switch (identity.type) {
    case 'ServicePrincipal':
    case 'ManualServicePrincipal': {
      const clientSecret = await fromSecret((secret) => secretLine(secret, 'clientSecret'));
      return { type: 'clientSecret', ...app, clientSecret };
    }
    case 'ServicePrincipalCertificate':
      // Never read from our own disk: whoever writes an identity would choose the file.
      if (identity.certPath && !identity.clientSecret.name) {
        throw unusable(
          "spec.certPath is a file in the Azure provider's pod",
          'Put the certificate in a Secret too, and name that in spec.clientSecret.',
        );
      }
      return { type: 'clientCertificate', ...app, ...(await fromSecret(certificateIn)) };
    case 'WorkloadIdentity':
      await reader.assertMayUseAmbient();
      if (tokenFilePath) return { type: 'workloadIdentity', ...app, tokenFilePath };
      throw unusable(
        'the controller has no AZURE_FEDERATED_TOKEN_FILE',
        "Turn on workload identity for the controller's pod.",
      );
    default:
      throw unusable(
        `type ${identity.type} is not supported`,
        'Use an identity of type ServicePrincipal, ServicePrincipalCertificate or WorkloadIdentity.',
      );
  }
}
