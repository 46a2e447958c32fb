// The ways in which a request to Azure fails. errors.ts says what each means for a check.
import {
  ListTooLongError,
  RefusedError as CloudRefusedError,
  ReplyTooLargeError,
  type Refusal as CloudRefusal,
} from '@bellwether/core/provider';

export type Service = 'Resource Manager' | 'Entra ID';

export interface Refusal extends CloudRefusal {
  service: Service;
  /** Resource Manager's error code, or Entra's `AADSTS` number. Absent if the body is not theirs. */
  code?: string;
  detail?: string;
}

/** The service answered with an error status. */
export class RefusedError extends CloudRefusedError<Refusal> {
  constructor(refusal: Refusal) {
    const { service, status, code } = refusal;
    super(`${service} answered ${status}${code ? ` ${code}` : ''}`, refusal);
  }
}

/** Single reads may work where this list does not. An outage is no such case: they would add to it. */
export const isUnlistable = (error: unknown): boolean =>
  error instanceof ReplyTooLargeError ||
  error instanceof ListTooLongError ||
  (error instanceof RefusedError && [400, 403, 422].includes(error.refusal.status));

const absentCodes = new Set([
  'ResourceNotFound',
  'NotFound',
  'ParentResourceNotFound',
  'ResourceGroupNotFound',
  'DeploymentNotFound',
]);

/** A bare 404 may be a proxy's, and `SubscriptionNotFound` is one too: only these codes count. */
export const isAbsence = (error: unknown): error is RefusedError =>
  error instanceof RefusedError &&
  error.refusal.status === 404 &&
  absentCodes.has(error.refusal.code ?? '');
