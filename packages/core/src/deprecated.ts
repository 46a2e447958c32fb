// The released names of what has been renamed. Only the root entry point imports this file.
import { summarizeChecks } from './cli/checks/report.ts';
import type { OpenSession } from './cloud/sessions.ts';
import type { AccountContext, ProbeContext } from './provider/provider.ts';
import type { ReconcileContext } from './runtime/controller.ts';
import { formatFinding } from './status/format.ts';
import { summarizeFindings } from './status/summary.ts';

/** @deprecated Use `ProbeContext` from `@bellwether/core/provider`. */
export type Look<Spec, Session> = ProbeContext<Spec, Session>;

/** @deprecated Use `AccountContext` from `@bellwether/core/provider`. */
export type Reach<Spec, Session> = AccountContext<Spec, Session>;

/** @deprecated Use `OpenSession` from `@bellwether/core/provider`. */
export type Opened<Session> = OpenSession<Session>;

/** @deprecated Use `ReconcileContext` from `@bellwether/core/controller`. */
export type Pass = ReconcileContext;

/** @deprecated Use `summarizeFindings` from `@bellwether/core/provider`. */
export const overMany = summarizeFindings;

/** @deprecated Use `formatFinding` from `@bellwether/core/provider`. */
export const phrase = formatFinding;

/** @deprecated Renamed to `summarizeChecks`, in `@bellwether/core/internal`. */
export const tally = summarizeChecks;
