import {
  Fleet,
  messageOf,
  type Cluster,
  type Context,
  type FleetAnswer,
  type Hint,
  type Notice,
  type Question,
  type Source,
} from '@bellwether/core/provider';
import type { Ec2 } from '../../queries/fleet.ts';
import type { AutoScaling } from '../../queries/lifecycle.ts';
import type { AwsCoordinatorFlags } from '../flags.ts';
import type { GroupHooks } from '../hooks/group-hooks.ts';
import type { Hold } from '../hooks/hold.ts';
import type { HookReconciler } from '../hooks/reconciler.ts';
import { isRunning } from '../instance.ts';
import { hookDeadline, readState, warmWait, type Member, type Transition } from '../lifecycle.ts';
import { Groups } from './groups.ts';
import { backoffOf } from './polling.ts';

const ec2RetryMs = 120_000;

/** Which way an instance goes. */
type Word = Hint & { transition: Transition };

/** What outlasts a leadership. */
export interface Lasting {
  autoScaling: Pick<AutoScaling, 'members' | 'membersOf'>;
  ec2: Pick<Ec2, 'instances'>;
  groupHooks: GroupHooks;
  hooks: HookReconciler;
  flags: Pick<AwsCoordinatorFlags, 'drainTimeout' | 'launchHooks'>;
}

/** Asks Auto Scaling which instances leave their groups' service, and which wait for our hooks. */
export class ScaleIns {
  readonly fleet: Fleet<Word>;
  readonly #groups: Groups;
  /** The machines whose agents tell of a termination. */
  readonly #warned = new Set<string>();
  #askEc2At = -Infinity;

  constructor(
    source: Source,
    private readonly aws: Lasting,
    private readonly cluster: Cluster,
    private readonly context: Context,
  ) {
    const read = (question: Question<Word>, signal: AbortSignal) => this.#read(question, signal);
    this.fleet = new Fleet({ source, read, backoff: backoffOf(source) }, cluster, context);
    this.#groups = new Groups(aws.autoScaling, cluster, context.clock);
    aws.hooks.lead({ cluster, signal: context.signal, readSoon: () => this.fleet.pollSoon() });
    cluster.onChange((id, hasRegistered) => this.#onChange(id, hasRegistered));
  }

  /**
   * Takes a hook's message. That it came to this cluster's queue makes the instance ours, Node or no
   * Node. The result tells when the message may go: when a restart would find the hook without it.
   */
  expect(word: Word & { isWarm: boolean }): () => boolean {
    const { id, transition, isWarm } = word;
    const holds = () => this.aws.hooks.holds.filter((hold) => hold.id === id);
    const isWanted = this.aws.groupHooks.patternsFor(transition).length > 0;
    if (transition === 'termination') {
      if (!isWanted && !this.cluster.machine(id)) return () => true;
      const isSure = this.fleet.confirm(word);
      return () => isSure() && (!!this.cluster.machine(id) || holds().every((one) => one.isDone));
    }
    if (isWanted && isWarm) {
      const isSure = this.fleet.confirm({ ...word, isConfirmed: () => holds().length > 0 });
      return () => isSure() && holds().every((one) => one.isDone);
    }
    if (isWanted) this.fleet.ask(id);
    return () => true;
  }

  /** Looks through the cluster's groups for the instances that are worth a closer look. */
  async survey(signal: AbortSignal): Promise<void> {
    const held = new Set(this.aws.hooks.holds.map(({ id }) => id));
    const members = await this.#groups.members(signal);
    for (const member of members) {
      const { id, state, hasServed } = member;
      if (held.has(id)) continue;
      const hasNode = this.cluster.machine(id) !== undefined;
      const { notices, heldBy } = readState(member, new Set());
      const mayBeOurs = heldBy.some(
        (one) => this.aws.groupHooks.patternsFor(one).length > 0 && (hasNode || one !== 'launch'),
      );
      if (hasServed && hasNode && state.startsWith('Warmed:')) this.#expectScaleIn(id);
      else if (mayBeOurs || (hasNode && notices?.length)) this.fleet.ask(id);
    }
    await this.aws.groupHooks.readAhead(new Set(members.map(({ group }) => group)), signal);
  }

  /** An agent's scale-in has no deadline, and its drain waits only moments for the hook's. */
  #onChange(id: string, hasRegistered: boolean): void {
    if (hasRegistered && this.aws.flags.launchHooks.length > 0) this.fleet.ask(id);
    if (!this.cluster.machine(id)?.hasOthersTermination) this.#warned.delete(id);
    else if (!this.#warned.has(id)) {
      this.#warned.add(id);
      this.#expectScaleIn(id);
    }
  }

  #expectScaleIn(id: string): void {
    this.fleet.confirm({ id, at: this.context.clock.now(), transition: 'termination' });
  }

  async #read(question: Question<Word>, signal: AbortSignal): Promise<FleetAnswer> {
    const { autoScaling, hooks } = this.aws;
    const askedAt = this.context.clock.elapsed();
    const held = hooks.holds;
    const ids = new Set([...question.ids, ...held.map(({ id }) => id)]);
    const members = await autoScaling.members([...ids], signal);

    const answer = new Map<string, readonly Notice[]>();
    const holds: Hold[] = [];
    for (const member of members) {
      const { id } = member;
      const own = held.filter((hold) => hold.id === id);
      // A Node that registers again has lost its notice, but not its hook's deadline.
      const before = [
        ...question.noticesOf(id),
        ...own.flatMap(({ notice }) => notice ?? []),
      ].slice(0, 1);
      const told = new Set([
        ...question.hints.flatMap((hint) => (hint.id === id ? hint.transition : [])),
        ...own.flatMap(({ state, hook }) => (state === warmWait ? hook.transition : [])),
        ...before.map((): Transition => 'termination'),
      ]);
      const found = await this.#follow(member, told, before, signal);
      answer.set(id, found.notices);
      holds.push(...found.holds);
    }
    signal.throwIfAborted();
    hooks.update(holds, askedAt);

    // An instance leaves its group when it ends, which is no all-clear.
    const outside = question.ids.filter((id) => !answer.has(id));
    const marked = outside.filter((id) => question.noticesOf(id).length > 0);
    const running = await this.#stillRunning(marked, signal);
    for (const id of outside) answer.set(id, running.includes(id) ? [] : question.noticesOf(id));
    return answer;
  }

  async #follow(
    member: Member,
    told: ReadonlySet<Transition>,
    before: readonly Notice[],
    signal: AbortSignal,
  ): Promise<{ notices: readonly Notice[]; holds: Hold[] }> {
    const hooksFor = (one: Transition) => this.aws.groupHooks.of(member.group, one, signal);
    const { notices, heldBy, getsTime } = readState(member, told);
    const [found] = notices ?? [];
    const ours = getsTime ? await hooksFor('termination') : [];
    const deadline = hookDeadline(ours, {
      now: this.context.clock.now(),
      drainTimeoutMs: this.aws.flags.drainTimeout,
      known: before.find(({ id }) => id === found?.id)?.deadline,
    });
    const notice = found && { ...found, deadline };
    const launches = heldBy.includes('launch') ? await hooksFor('launch') : [];
    return {
      notices: notice ? [notice] : (notices ?? before),
      holds: [
        ...(heldBy.includes('termination') ? ours : []).map((hook) => ({
          ...member,
          hook,
          notice,
        })),
        ...launches.map((hook) => ({ ...member, hook })),
      ],
    };
  }

  /** None while EC2 fails, which must not hold up the hooks. */
  async #stillRunning(ids: readonly string[], signal: AbortSignal): Promise<string[]> {
    const { clock, log } = this.context;
    if (clock.elapsed() < this.#askEc2At) return [];
    try {
      const instances = await this.aws.ec2.instances(ids, signal);
      const isReady = (id: string) => this.cluster.machine(id)?.isReady ?? false;
      return ids.filter((id) => isRunning(instances.get(id), isReady(id)));
    } catch (error) {
      signal.throwIfAborted();
      this.#askEc2At = clock.elapsed() + ec2RetryMs;
      log.warn(`Cannot ask about instances that have left their groups: ${messageOf(error)}`);
      return [];
    }
  }
}
