import {
  CloudAccess,
  formatFinding,
  type Finding,
  type FleetContext,
} from '@bellwether/core/provider';
import { accountOf, ambientCredentials, secretsIn, type Credentials } from '../../credentials.ts';
import { classify } from '../../errors.ts';
import { hasCode, RefusedError } from '../../failures.ts';
import type { Request, Session } from '../../sdk/session.ts';
import { signIn } from '../../sdk/sign-in.ts';
import type { AwsCoordinatorFlags } from '../flags.ts';

/** A call that failed. Its message holds no secret. */
export class CallError extends Error {
  constructor(
    message: string,
    /** AWS's, if it answered. */
    readonly code: string | undefined,
    options: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** SQS has no limit that a coordinator could reach, and a burst of messages must not wait for one. */
const queueCallsPerSecond = 1000;
/** The longest that SQS holds a receive open. */
export const longPollMs = 20_000;

const expiredCodes = ['ExpiredToken', 'ExpiredTokenException', 'RequestExpired'];
const unknownKeyCodes = ['AuthFailure', 'InvalidClientTokenId', 'UnrecognizedClientException'];

/** The way to AWS, with the process's own identity. */
export class AwsAccess {
  readonly #credentials: Credentials;
  readonly #access: CloudAccess<Credentials, Session>;
  readonly #queueLimits;

  constructor(
    region: string,
    flags: Pick<AwsCoordinatorFlags, 'cloudQps' | 'cloudTimeout'>,
    context: FleetContext,
  ) {
    this.#credentials = ambientCredentials({ region });
    const cloud = {
      signIn: (credentials: Credentials, { signal }: { signal: AbortSignal }) =>
        signIn(credentials, signal),
      secretsIn,
      classify,
    };
    this.#queueLimits = {
      cloudQps: queueCallsPerSecond,
      cloudTimeout: flags.cloudTimeout + longPollMs,
    };
    this.#access = new CloudAccess(cloud, flags, context.metrics, context);
  }

  /** Keys that AWS does not know earn one more try, with fresh ones. Rejects with a CallError. */
  async send<Client extends { config: { systemClockOffset: number } }, Reply>(
    request: Request<Client, Reply>,
    signal: AbortSignal,
  ): Promise<Reply> {
    const credentials = this.#credentials;
    const [service] = request.action.split(':');
    const access = this.#access;
    const limits = service === 'sqs' ? this.#queueLimits : undefined;
    // Each service throttles by itself. A heartbeat or completion goes ahead of the polls.
    const urgent = !request.action.includes(':Describe');
    const call = access.callsTo(
      `${accountOf(credentials)}/${service ?? ''}`,
      { signal, urgent },
      limits,
    );
    const sendIn = (session: Session) =>
      call(request.action, (limit) => session.send(request, limit));
    let opened;
    try {
      opened = await access.open(credentials, {}, signal);
      try {
        return await sendIn(opened.session);
      } catch (error) {
        if (!hasCode(error, ...expiredCodes, ...unknownKeyCodes)) throw error;
        opened = await access.open(credentials, { refused: opened }, signal);
        return await sendIn(opened.session);
      }
    } catch (error) {
      signal.throwIfAborted();
      const secrets = access.secretsOf(credentials, opened);
      const { message } = formatFinding(
        withoutCheckAdvice(access.explain(error, secrets)),
        secrets,
      );
      const code = error instanceof RefusedError ? error.refusal.code : undefined;
      throw new CallError(message, code, { cause: error });
    }
  }
}

/** The error table advises on checks. Only what it says of IAM holds here too. */
const withoutCheckAdvice = (finding: Finding): Finding =>
  finding.advice?.includes('IAM') ? finding : { ...finding, advice: undefined };
