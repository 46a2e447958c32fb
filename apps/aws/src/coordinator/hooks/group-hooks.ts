import { messageOf, type Context } from '@bellwether/core/provider';
import type { AwsCoordinatorFlags } from '../flags.ts';
import type { AutoScaling } from '../sdk/auto-scaling.ts';
import type { Hook, Transition } from './lifecycle.ts';

/** In polls, so that a scale-in of many instances asks once. */
const keepForPolls = 3;

/** Which of the hooks that the flags name each group has. */
export class GroupHooks {
  readonly #read = new Map<string, { at: number; hooks: Hook[] | undefined }>();

  constructor(
    private readonly api: Pick<AutoScaling, 'hooksOf'>,
    private readonly flags: AwsCoordinatorFlags,
    private readonly context: Context,
  ) {}

  namesFor(transition: Transition): readonly string[] {
    return transition === 'launch' ? this.flags.launchHooks : this.flags.lifecycleHooks;
  }

  /** None while they can't be read, which must not keep a Node from its mark. */
  async of(group: string, transition: Transition, signal: AbortSignal): Promise<Hook[]> {
    const names = this.namesFor(transition);
    if (names.length === 0) return [];
    const now = this.context.clock.elapsed();
    for (const [name, { at }] of this.#read) {
      if (now - at > keepForPolls * this.flags.pollInterval) this.#read.delete(name);
    }
    const read = this.#read.get(group) ?? { at: now, hooks: await this.#fetch(group, signal) };
    this.#read.set(group, read);
    return (read.hooks ?? []).filter(
      (hook) => hook.transition === transition && names.includes(hook.name),
    );
  }

  async #fetch(group: string, signal: AbortSignal): Promise<Hook[] | undefined> {
    try {
      return await this.api.hooksOf(group, signal);
    } catch (error) {
      signal.throwIfAborted();
      this.context.log.warn({ group }, `Cannot read the hooks of ${group}: ${messageOf(error)}`);
      return undefined;
    }
  }
}
