import {
  messageOf,
  type Cluster,
  type Context,
  type FleetAnswer,
  type Notice,
} from '@bellwether/core/provider';
import type { AwsCoordinatorFlags } from '../flags.ts';
import { GroupHooks } from '../hooks/group-hooks.ts';
import { hookDeadline, isLeaving, scaleInNotice, waitOf, type Member } from '../hooks/lifecycle.ts';
import { HookReconciler, type Waiting } from '../hooks/reconciler.ts';
import { isRunning } from '../instance.ts';
import type { AwsAccess } from '../sdk/access.ts';
import { AutoScaling } from '../sdk/auto-scaling.ts';
import { describeInstances } from '../sdk/ec2.ts';
import type { Question } from './tracker.ts';

const ec2RetryMs = 120_000;

/** Asks Auto Scaling which instances leave their groups, and which wait for our hooks. */
export class ScaleIns {
  readonly hooks: HookReconciler;
  readonly #api: AutoScaling;
  readonly #groupHooks: GroupHooks;
  /** Those that have had a Node here. Another cluster's groups may have hooks of the same names. */
  readonly #ownGroups = new Set<string>();
  #askEc2At = -Infinity;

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
    const running = await this.#stillRunning(marked, signal);
    for (const id of outside) answer.set(id, running.includes(id) ? [] : question.noticesOf(id));

    signal.throwIfAborted();
    const leaving = new Set([...answer].flatMap(([id, [notice]]) => (notice ? id : [])));
    this.hooks.update({ askedAt, waiting, leaving });
    return answer;
  }

  /** None while EC2 fails, which must not hold up the hooks. */
  async #stillRunning(ids: readonly string[], signal: AbortSignal): Promise<string[]> {
    const { clock, log } = this.context;
    if (clock.elapsed() < this.#askEc2At) return [];
    try {
      const instances = await describeInstances(this.aws, ids, signal);
      const isReady = (id: string) => this.cluster.machine(id)?.isReady ?? false;
      return ids.filter((id) => isRunning(instances.get(id), isReady(id)));
    } catch (error) {
      signal.throwIfAborted();
      this.#askEc2At = clock.elapsed() + ec2RetryMs;
      log.warn(`Cannot ask about instances that have left their groups: ${messageOf(error)}`);
      return [];
    }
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
