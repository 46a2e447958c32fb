import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { capitalize, timestamp } from '../util/text.ts';

const time = z.string().meta({ format: 'date-time' });

export const lastOperationSchema = z.object({
  type: z.enum(['Create', 'Reconcile', 'Delete', 'Migrate', 'Restore', 'LiveMigrate']),
  state: z.enum(['Processing', 'Succeeded', 'Error', 'Failed', 'Pending', 'Aborted']),
  progress: z.int().min(0).max(100),
  description: z.string(),
  lastUpdateTime: time,
});

export const lastErrorSchema = z.object({
  description: z.string(),
  codes: z.array(z.string()).optional(),
  lastUpdateTime: time.optional(),
});

export type LastOperation = z.infer<typeof lastOperationSchema>;
export type LastError = z.infer<typeof lastErrorSchema>;
export type OperationType = LastOperation['type'];

/** The part of a status that Gardener reads. */
export interface OperationStatus {
  lastOperation?: LastOperation | undefined;
  lastError?: LastError | undefined;
  observedGeneration?: number | undefined;
}

export interface OperationReport {
  type: OperationType;
  description: string;
  now: number;
}

/** Keeps the old time while the content is the same, so that a repeat is no change. */
function stamp<Content extends object>(
  previous: { lastUpdateTime?: string | undefined } | undefined,
  content: Content,
  now: number,
): Content & { lastUpdateTime: string } {
  const { lastUpdateTime, ...before } = previous ?? {};
  const unchanged = lastUpdateTime !== undefined && isDeepStrictEqual(before, content);
  return { ...content, lastUpdateTime: unchanged ? lastUpdateTime : timestamp(now) };
}

function withOperation<S extends OperationStatus>(
  status: S,
  state: LastOperation['state'],
  progress: number,
  { type, description, now }: OperationReport,
): S {
  const lastOperation = stamp(status.lastOperation, { type, state, progress, description }, now);
  return { ...status, lastOperation };
}

export function withProcessing<S extends OperationStatus>(
  status: S,
  report: OperationReport & { progress?: number },
): S {
  const progress = Math.min(99, Math.max(1, Math.round(report.progress ?? 1)));
  return withOperation(status, 'Processing', progress, report);
}

export function withError<S extends OperationStatus>(
  status: S,
  report: OperationReport & { generation: number; codes: readonly string[] },
): S {
  const description = capitalize(report.description);
  const codes = [...new Set(report.codes)].sort();
  const error = { description, ...(codes.length > 0 && { codes }) };
  return {
    ...withOperation(status, 'Error', 50, { ...report, description }),
    lastError: stamp(status.lastError, error, report.now),
    observedGeneration: report.generation,
  };
}

export function withSuccess<S extends OperationStatus>(
  status: S,
  report: OperationReport & { generation: number },
): S {
  const next = withOperation(status, 'Succeeded', 100, report);
  delete next.lastError;
  return { ...next, observedGeneration: report.generation };
}
