import {
  CloudAccess,
  collect,
  type Finding,
  type FleetContext,
  type Page,
} from '@bellwether/core/provider';
import { accountOf, ambientCredentials, secretsIn, type Credentials } from '../credentials.ts';
import { classify } from '../errors.ts';
import { inFittingPages } from '../queries/fitting-pages.ts';
import type { Request, SdkClient, Session } from './session.ts';
import { signIn } from './sign-in.ts';

/** For a request that takes the size. EC2 may filter a page after it has cut it, so it starts large. */
const pageSize = { most: 1000, least: 5 };
/** SQS has no limit that a coordinator could reach, and a burst of messages must not wait for one. */
const queueCallsPerSecond = 1000;
/** The longest that SQS holds a receive open. */
export const longPollMs = 20_000;

/** The way to AWS, with the process's own identity. */
export class AwsAccess {
  readonly #credentials: Credentials;
  readonly #access: CloudAccess<Credentials, Session>;
  readonly #queueLimits;

  constructor(
    region: string,
    flags: { cloudQps: number; cloudTimeout: number },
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

  /** Rejects with a FindingError that holds no secret, and has AWS's refusal as its `cause`. */
  send<Client extends SdkClient, Reply>(
    request: Request<Client, Reply>,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { action } = request;
    // AWS throttles a costly list by itself, and the pause for it must not hold up a heartbeat.
    const call = this.#access.callsTo(
      `${accountOf(this.#credentials)}/${action}`,
      { signal, urgent: false },
      action.startsWith('sqs:') ? this.#queueLimits : undefined,
    );
    // A change of IAM's policies needs no fresh keys.
    const isSettled = ({ reason }: Finding) => reason === 'Unauthorized';
    const use = { signal, isSettled, reword: withoutCheckAdvice };
    return this.#access.inSession(this.#credentials, use, ({ session }) =>
      call(action, (limit) => session.send(request, limit)),
    );
  }

  /** Every page or none: a part of a list would read as an all-clear for the rest. */
  list<Client extends SdkClient, Item>(
    requestFor: (token: string | undefined, size: number) => Request<Client, Page<Item>>,
    signal: AbortSignal,
  ): Promise<Item[]> {
    const { action } = requestFor(undefined, pageSize.most);
    const readPage = (size: number, token: string | undefined) =>
      this.send(requestFor(token, size), signal);
    return collect(inFittingPages(this, { action, pageSize, readPage }));
  }
}

/** The error table advises on checks. Only what it says of IAM holds here too. */
const withoutCheckAdvice = (finding: Finding): Finding =>
  finding.advice?.includes('IAM') ? finding : { ...finding, advice: undefined };
