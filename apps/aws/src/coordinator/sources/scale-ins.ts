import type { Cluster, Context, FleetAnswer, Notice } from '@bellwether/core/provider';
import type { AwsCoordinatorFlags } from '../flags.ts';
import { GroupHooks } from '../hooks/group-hooks.ts';
import { hookDeadline, isLeaving, scaleInNotice, waitOf, type Member } from '../hooks/lifecycle.ts';
import { HookReconciler, type Waiting } from '../hooks/reconciler.ts';
import { isRunning } from '../instance.ts';
import type { AwsAccess } from '../sdk/access.ts';
import { AutoScaling } from '../sdk/auto-scaling.ts';
import { describeInstances } from '../sdk/ec2.ts';
import type { Question } from './tracker.ts';

/** Asks Auto Scaling which instances leave their groups, and which wait for our hooks. */
export class ScaleIns {
  readonly hooks: HookReconciler;
  readonly #api: AutoScaling;
  readonly #groupHooks: GroupHooks;
  /** Those that have had a Node here. Another cluster's groups may have hooks of the same names. */
  readonly #ownGroups = new Set<string>();

  constructor(
    private readonly aws: AwsAccess,
    private readonly cluster: Cluster,
    private readonly flags: AwsCoordinatorFlags,
    private readonly context: Context,
  ) {
    this.#api = new AutoScaling(aws);
    this.#groupHooks = new GroupHooks(this.#api, flags, context);
    this.hooks = new HookReconciler(this.#api, cluster, flags, context);
  }

  async read(question: Question, signal: AbortSignal): Promise<FleetAnswer> {
    const askedAt = this.context.clock.elapsed();
    const surveyed = question.surveys ? await this.#survey(signal) : [];
    const ids = new Set([...question.ids, ...this.hooks.waits.keys(), ...surveyed]);
    const members = await this.#api.members([...ids], signal);
    this.#noteGroups(members);

    const expected = new Set(question.ids);
    const answer = new Map<string, readonly Notice[]>();
    const waiting: Waiting[] = [];
    for (const member of members) {
      const { id, state } = member;
      const before = question.noticesOf(id);
      const isExpected = expected.has(id) || this.hooks.waits.get(id)?.transition === 'termination';
      const wait = await this.#waitOf(member, isExpected, before[0]?.deadline, signal);
      if (wait) waiting.push(wait);
      const leaves = isLeaving(state, isExpected);
      const notice = scaleInNotice(member, wait?.deadline ?? before[0]?.deadline);
      answer.set(id, leaves === undefined ? before : leaves ? [notice] : []);
    }

    // An instance leaves its group when it ends, which is no all-clear.
    const outside = question.ids.filter((id) => !answer.has(id));
    const marked = outside.filter((id) => question.noticesOf(id).length > 0);
    const instances = await describeInstances(this.aws, marked, signal);
    for (const id of outside) {
      const runs = isRunning(instances.get(id), this.cluster.machine(id)?.isReady ?? false);
      answer.set(id, runs ? [] : question.noticesOf(id));
    }

    signal.throwIfAborted();
    const leaving = new Set([...answer].flatMap(([id, [notice]]) => (notice ? id : [])));
    this.hooks.update({ askedAt, waiting, leaving });
    return answer;
  }

  /** The instances that are worth a closer look. */
  async #survey(signal: AbortSignal): Promise<string[]> {
    const all = await this.#api.allMembers(signal);
    this.#noteGroups(all);
    const isOfInterest = ({ id, group, state }: Member) => {
      if (!this.#ownGroups.has(group)) return false;
      const transition = waitOf(state, false);
      const mayBeOurs = transition && this.#groupHooks.namesFor(transition).length > 0;
      if (!this.cluster.machine(id)) return mayBeOurs && transition === 'termination';
      return mayBeOurs === true || isLeaving(state, false);
    };
    return all.filter(isOfInterest).map(({ id }) => id);
  }

  #noteGroups(members: readonly Member[]): void {
    for (const { id, group } of members) {
      if (!this.#ownGroups.has(group) && this.cluster.machine(id)) this.#ownGroups.add(group);
    }
  }

  async #waitOf(
    { id, group, state }: Member,
    isExpected: boolean,
    known: number | undefined,
    signal: AbortSignal,
  ): Promise<Waiting | undefined> {
    const transition = waitOf(state, isExpected);
    if (!transition) return undefined;
    const before = this.hooks.waits.get(id);
    if (before?.transition === transition) return before;
    const hooks = await this.#groupHooks.of(group, transition, signal);
    if (hooks.length === 0) return undefined;
    const times = {
      seenAt: this.context.clock.now(),
      drainTimeoutMs: this.flags.drainTimeout,
      known,
    };
    const deadline = transition === 'termination' ? hookDeadline(hooks, times) : undefined;
    return { id, group, transition, hooks, deadline };
  }
}
