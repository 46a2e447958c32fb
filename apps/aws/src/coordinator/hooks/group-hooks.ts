import { backoffDelay, messageOf, SayOnce, type Context } from '@bellwether/core/provider';
import type { AutoScaling } from '../../queries/lifecycle.ts';
import type { AwsCoordinatorFlags } from '../flags.ts';
import type { Hook, Transition } from '../lifecycle.ts';

/** In polls, so that a scale-in of many instances asks once. */
const freshForPolls = 3;
const readAheadEveryMs = 1_800_000;
const forgetAfterMs = 3_600_000;

const flagNames = { launch: '--launch-hooks', termination: '--lifecycle-hooks' };

/** A flag's names hold no other character that means something here. */
const matcherOf = (patterns: readonly string[]) =>
  new RegExp(`^(${patterns.map((pattern) => pattern.replace(/\*+/g, '.*')).join('|')})$`);

/** Which of each group's hooks the flags name. */
export class GroupHooks {
  readonly #read = new Map<string, { at: number; hooks: Hook[] | undefined; failures: number }>();
  readonly #said = new SayOnce();

  constructor(
    private readonly api: Pick<AutoScaling, 'hooksOf'>,
    private readonly flags: Pick<
      AwsCoordinatorFlags,
      'launchHooks' | 'lifecycleHooks' | 'pollInterval'
    >,
    private readonly context: Context,
  ) {}

  patternsFor(transition: Transition): readonly string[] {
    return transition === 'launch' ? this.flags.launchHooks : this.flags.lifecycleHooks;
  }

  /** For a group whose instance is in this transition. */
  async of(group: string, transition: Transition, signal: AbortSignal): Promise<Hook[]> {
    const patterns = this.patternsFor(transition);
    if (patterns.length === 0) return [];
    const read = await this.#all(group, freshForPolls * this.flags.pollInterval, signal);
    const all = read.filter((hook) => hook.transition === transition);
    const matcher = matcherOf(patterns);
    const ours = all.filter(({ name }) => matcher.test(name));
    const others = all.flatMap((hook) => (ours.includes(hook) ? [] : hook.name)).join(', ');
    if (others && this.#said.isNew(`${transition} ${group}`, others)) {
      this.context.log[ours.length > 0 ? 'info' : 'warn'](
        { group },
        `Instances of ${group} wait for hooks that ${flagNames[transition]} does not name, and which are left alone: ${others}.`,
      );
    }
    return ours;
  }

  /** A scale-in whose hook is unknown has no deadline, and its pods would be given no time. */
  async readAhead(groups: Iterable<string>, signal: AbortSignal): Promise<void> {
    if (this.flags.lifecycleHooks.length === 0) return;
    const backoff = { baseMs: this.flags.pollInterval, maxMs: readAheadEveryMs };
    for (const group of groups) {
      const { hooks, failures = 1 } = this.#read.get(group) ?? {};
      const freshForMs = hooks ? readAheadEveryMs : backoffDelay(failures - 1, backoff, () => 0);
      await this.#all(group, freshForMs, signal);
    }
  }

  /** While they can't be read the last answer stands: a Node needs its mark, and a hook its heartbeats. */
  async #all(group: string, freshForMs: number, signal: AbortSignal): Promise<Hook[]> {
    const now = this.context.clock.elapsed();
    const last = this.#read.get(group);
    if (last && now - last.at < freshForMs) return last.hooks ?? [];
    for (const [name, { at }] of this.#read) if (now - at > forgetAfterMs) this.#read.delete(name);
    const fresh = await this.api.hooksOf(group, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      if (last?.failures) return;
      this.context.log.warn({ group }, `Cannot read the hooks of ${group}: ${messageOf(error)}`);
    });
    const hooks = fresh ?? last?.hooks;
    this.#read.set(group, { at: now, hooks, failures: fresh ? 0 : (last?.failures ?? 0) + 1 });
    return hooks ?? [];
  }
}
