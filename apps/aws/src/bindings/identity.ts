// Cluster API's AWS identities as credentials.
import {
  FindingError,
  invalidCredentials,
  objectName,
  optionalText,
  type IdentityKind,
  type IdentityReader,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { readKeys, type Credentials, type Role } from '../credentials.ts';
import { roleArn, type AwsSpec } from '../kind.ts';
import { identityRef } from './fields.ts';
import { controllerKind, defaultIdentity, roleKind, staticKind } from './identity-kinds.ts';

const identityKind = <Spec>(kind: string, spec: z.ZodType<Spec>): IdentityKind<Spec> => ({
  kind,
  spec,
  versions: ['v1beta2'],
  scope: 'Cluster',
  // The provider's own Go type turns `allowedNamespaces: {}` into this.
  emptySelectorAllowsAll: true,
});

const controllerIdentity = identityKind(controllerKind, z.object({}));
const staticIdentity = identityKind(staticKind, z.object({ secretRef: objectName }));
const roleIdentity = identityKind(
  roleKind,
  z.object({
    roleARN: roleArn,
    sessionName: optionalText,
    externalID: optionalText,
    durationSeconds: z.int().optional(),
    inlinePolicy: optionalText,
    policyARNs: z.array(z.string()).optional(),
    sourceIdentityRef: identityRef.optional(),
  }),
);

const secretKeys = {
  accessKeyId: 'AccessKeyID',
  secretAccessKey: 'SecretAccessKey',
  sessionToken: 'SessionToken',
};

interface Ref {
  kind: string;
  name: string;
}

export interface IdentitySource {
  reader: IdentityReader;
  capaNamespace: string;
}

const refusal = (message: string, advice: string) =>
  new FindingError(invalidCredentials(message, { advice }));

/** Follows a chain of roles to its source. Every link must admit the check's namespace. */
export async function credentialsFrom(
  first: Ref,
  spec: Pick<AwsSpec, 'region' | 'roleArn'>,
  source: IdentitySource,
): Promise<Credentials> {
  if (spec.roleArn) {
    throw refusal(
      `roleArn would go past what ${first.kind} ${first.name} grants`,
      `Remove roleArn, or name an ${roleKind} for that role.`,
    );
  }
  const roles: Role[] = [];
  const visited: string[] = [];
  let ref: Ref | undefined = first;
  while (ref?.kind === roleKind) {
    const name: string = ref.name;
    if (visited.includes(name)) {
      throw refusal(
        `the sources of ${roleKind} ${first.name} form a loop: ${[...visited, name].join(', ')}`,
        'End the chain of sourceIdentityRef in a static or controller identity.',
      );
    }
    visited.push(name);
    const link = await source.reader.identity(roleIdentity, { name });
    roles.unshift({
      arn: link.roleARN,
      externalId: link.externalID,
      sessionName: link.sessionName,
      durationSeconds: link.durationSeconds,
      policy: link.inlinePolicy,
      policyArns: link.policyARNs,
    });
    ref = link.sourceIdentityRef;
  }
  return { identity: await baseIdentity(ref, source), region: spec.region, roles };
}

async function baseIdentity(
  ref: Ref | undefined,
  source: IdentitySource,
): Promise<Credentials['identity']> {
  if (ref?.kind === staticKind) return keysOf(ref.name, source);
  if (ref && ref.name !== defaultIdentity.name) {
    throw refusal(
      `${controllerKind} ${ref.name} cannot be used: the only one is ${defaultIdentity.name}`,
      'Correct the name.',
    );
  }
  // A role with no source is assumed by the controller, and needs no controller identity's grant.
  if (ref) await source.reader.identity(controllerIdentity, { name: ref.name });
  await source.reader.assertMayUseAmbient();
  return { type: 'ambient' };
}

async function keysOf(name: string, { reader, capaNamespace: namespace }: IdentitySource) {
  const { secretRef } = await reader.identity(staticIdentity, { name });
  const keys = await reader.secret({ namespace, name: secretRef }, (secret) =>
    readKeys(secret, secretKeys),
  );
  return { type: 'keys', ...keys } as const;
}
