// What several of the provider's kinds have in common.
import { CannotBind, fieldsOf, optionalText, type InfraObject } from '@bellwether/core/provider';
import * as z from 'zod';
import { defaultIdentity, identityKinds } from './identity-kinds.ts';

export const identityRef = z.object({
  kind: z.enum(identityKinds, `must be one of ${identityKinds.join(', ')}`),
  name: z.string(),
});

const scopeSchema = z.object({
  spec: z.object({ region: optionalText, identityRef: identityRef.default(defaultIdentity) }),
});

/** The region and credentials of an AWSCluster, which its pools share. `whose` names it to a pool. */
export function scopeOf(awsCluster: InfraObject, whose?: string) {
  const { region, identityRef } = fieldsOf(awsCluster, scopeSchema, whose).spec;
  if (!region) throw new CannotBind(`${whose ?? 'it'} has no spec.region`);
  return { region, credentialsRef: identityRef };
}
