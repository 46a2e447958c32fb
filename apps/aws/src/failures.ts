// The ways in which a request to AWS fails. errors.ts says what each means for a check.
import {
  NoAnswerError,
  RefusedError as CloudRefusedError,
  type Refusal as CloudRefusal,
} from '@bellwether/core/provider';

export interface Refusal extends CloudRefusal {
  /** As a policy names it: `ec2:DescribeVpcs`. */
  action: string;
  /** Absent if the body is not AWS's. */
  code?: string | undefined;
  detail?: string | undefined;
}

/** AWS, or something on the way to it, answered with an error status. */
export class RefusedError extends CloudRefusedError<Refusal> {
  constructor(refusal: Refusal) {
    const { action, status, code } = refusal;
    super(`AWS answered ${action} with ${status}${code ? ` ${code}` : ''}`, refusal);
  }
}

/** AWS refused a request whose date was far from its own, which says nothing about the keys. */
export class ClockSkewError extends NoAnswerError {
  constructor() {
    super("this machine's clock is too far from AWS's");
  }
}

/** The SDK's default chain gave nothing. Its own text is left out, as it can quote a credential process. */
export class NoCredentialsError extends NoAnswerError {
  constructor() {
    super(
      'the default chain gave no credentials: tried the AWS_* variables, the profile, web identity and the container and instance roles',
    );
  }
}

export const hasCode = (error: unknown, ...codes: string[]): error is RefusedError =>
  error instanceof RefusedError && codes.includes(error.refusal.code ?? '');

/** Makes a reply undefined if AWS refuses with this code. */
export function unlessCode(code: string) {
  return <T>(reply: Promise<T>): Promise<T | undefined> =>
    reply.catch((error: unknown) => {
      if (hasCode(error, code)) return undefined;
      throw error;
    });
}

export const isDenied = (error: unknown): error is RefusedError =>
  hasCode(error, 'UnauthorizedOperation', 'AccessDenied', 'AccessDeniedException');
