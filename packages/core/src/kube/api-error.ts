import * as z from 'zod';
import { oneLine, truncate } from '../util/text.ts';

export const failureSchema = z.object({ code: z.int(), message: z.string().default('') });

/** The API server said no. On a 403 its message names the user, the verb and the resource. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    said: string,
  ) {
    const lacksRule = status === 403 && /\bcannot \w+ resource\b/.test(said);
    super(
      `the API server answered ${status}: ${truncate(oneLine(said))}` +
        (lacksRule ? '. Grant that with an RBAC rule' : ''),
    );
  }

  static fromBody(status: number, body: string): ApiError {
    try {
      return new ApiError(status, failureSchema.parse(JSON.parse(body)).message);
    } catch {
      // A proxy in between, or a path that is not served, answers in plain text.
      return new ApiError(status, truncate(body, 200));
    }
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}
