import {
  CloudAccess,
  FindingError,
  formatFinding,
  SayOnce,
  UsageError,
  type Finding,
  type FleetContext,
} from '@bellwether/core/provider';
import type { Reader, Session } from '../sdk/session.ts';
import { loadOwnCloud } from '../clouds/own-cloud.ts';
import type { Cloud } from '../clouds/cloud.ts';
import { accountOf } from '../credentials.ts';
import { openStackProvider } from '../provider.ts';
import type { NovaFlags } from './flags.ts';

const loadCloud = ({ osCloud, osRegionName, cloudsFile }: NovaFlags) =>
  loadOwnCloud({ cloud: osCloud, region: osRegionName }, cloudsFile);

function problemWithFile(error: unknown): string {
  if (!(error instanceof FindingError)) throw error;
  // The advice is for a check, which could name a Secret.
  return `Cannot use the clouds file. ${formatFinding({ ...error.finding, advice: undefined }).message}`;
}

/** The agent's way to Nova, with the credentials that are on disk now. */
export class NovaAccess {
  readonly #access: CloudAccess<Cloud, Session>;
  readonly #said = new SayOnce();

  private constructor(
    public cloud: Cloud,
    private readonly flags: NovaFlags,
    private readonly context: FleetContext,
  ) {
    this.#access = new CloudAccess(openStackProvider(flags), flags, context.metrics, context);
  }

  /** Opens no socket. Throws a UsageError if the clouds file is of no use. */
  static async load(flags: NovaFlags, context: FleetContext): Promise<NovaAccess> {
    const cloud = await loadCloud(flags).catch((error: unknown) => {
      throw new UsageError(problemWithFile(error));
    });
    return new NovaAccess(cloud, flags, context);
  }

  /** In the middle of a rotation the file may be missing or half written, so the last good one stays. */
  async reload(): Promise<Cloud> {
    try {
      this.cloud = await loadCloud(this.flags);
      this.#said.forget('file');
    } catch (error) {
      const problem = `${problemWithFile(error)} Going on with the credentials read before.`;
      if (this.#said.isNew('file', problem)) this.context.log.warn(problem);
    }
    return this.cloud;
  }

  /** What it throws holds no secret. */
  read<T>(cloud: Cloud, signal: AbortSignal, ask: (nova: Reader) => Promise<T>): Promise<T> {
    const call = this.#access.callsTo(accountOf(cloud), { signal, urgent: false });
    // A catalog without Nova is read again when its token runs out, and not at every poll.
    const isSettled = ({ confirmBySignIn }: Finding) => confirmBySignIn !== undefined;
    return this.#access.inSession(cloud, { signal, isSettled }, ({ session }) =>
      ask({ session, call }),
    );
  }
}
