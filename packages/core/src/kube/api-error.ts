import * as z from 'zod';
import { oneLine, truncate } from '../util/text.ts';

export const failureSchema = z.object({
  code: z.int(),
  message: z.string().default(''),
  details: z.object({ causes: z.array(z.object({ message: z.string() })) }).catch({ causes: [] }),
});

/** The API server said no. On a 403 its message names the user, the verb and the resource. */
export class ApiError extends Error {
  /** On a 429 whose `Retry-After` the call itself had no time to wait out. */
  retryAfterMs?: number;

  constructor(
    readonly status: number,
    said: string,
    /** Further sentences, such as the one that names the disruption budget behind a 429. */
    readonly causes: readonly string[] = [],
  ) {
    const lacksRule = status === 403 && /\bcannot \w+ resource\b/.test(said);
    super(
      `the API server answered ${status}: ${truncate(oneLine(said))}` +
        (lacksRule ? '. Grant that with an RBAC rule' : ''),
    );
  }

  static fromBody(status: number, body: string): ApiError {
    try {
      const { message, details } = failureSchema.parse(JSON.parse(body));
      return new ApiError(
        status,
        message,
        details.causes.map((cause) => oneLine(cause.message)),
      );
    } catch {
      // A proxy in between, or a path that is not served, answers in plain text.
      return new ApiError(status, truncate(body, 200));
    }
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}
