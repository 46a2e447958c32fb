// What a cloud implements for the `discover` command.
import type * as z from 'zod';
import { UsageError } from '../util/usage-error.ts';
import type { CheckSpec } from './kind.ts';
import type { AccountContext, Provider } from './provider.ts';
import type { Tags } from './selectors.ts';

export interface DiscoveredCheck<Spec> {
  /** Any text. Core makes a Kubernetes name of it, and tells equal ones apart. */
  name: string;
  spec: Omit<Spec, 'interval'>;
}

/** One `--tag KEY=VALUE`. A bare `--tag KEY` has no value. */
export interface TagArgument {
  key: string;
  value: string | undefined;
}

/** The resources that Terraform or OpenTofu manages, in every module. Data sources are left out. */
export interface TerraformState {
  /**
   * The attributes of each resource of these types. The state holds secrets, so only what `schema`
   * keeps comes out, and never an attribute that is marked sensitive. A resource that does not fit
   * it is named on standard error, and left out.
   */
  resources<T>(types: readonly string[], schema: z.ZodType<T>): (T & { address: string })[];
}

export interface DiscoveryContext<Spec, Session> {
  /** Runs `ask` as the process's own identity, in the account that `spec` names. */
  inAccount<T>(spec: Spec, ask: (account: AccountContext<Spec, Session>) => Promise<T>): Promise<T>;
  /** Writes a line to standard error, such as what was passed over and why. */
  note: (text: string) => void;
  /**
   * Says that a section could not be looked for, and makes the command fail. The section is printed
   * all the same, so that no check is ready for having left it out.
   */
  denied: (section: string, why: string) => void;
}

/**
 * For what does not scale by itself: without a count, a selector stays ready down to its last match.
 * One needs none, which also has any later match judged.
 */
export const pinned = (count: number): number | undefined => (count > 1 ? count : undefined);

/** As a spec's selector has them. Throws a UsageError if a key is given two values. */
export function tagMapOf(tags: readonly TagArgument[]): Tags {
  const map = new Map<string, string>();
  for (const { key, value = '*' } of tags) {
    if ((map.get(key) ?? value) !== value) {
      throw new UsageError(`--tag gives ${key} two values, and nothing can have both.`);
    }
    map.set(key, value);
  }
  return Object.fromEntries(map);
}

export interface Discovery<Spec extends CheckSpec, Credentials, Session> {
  /** Called only for `fromCloud`, so that a state needs no credentials. */
  loadProvider(): Promise<Provider<Spec, Credentials, Session>>;
  /** A flag of the cloud's own, such as `--eks-cluster NAME`, that `fromCloud` takes for the tags. */
  insteadOfTags?: { usage: string; isGiven: boolean };
  /** Writes selectors, not machines' IDs. Throws a UsageError if a flag of its scope is missing. */
  fromCloud(
    tags: readonly TagArgument[],
    context: DiscoveryContext<Spec, Session>,
  ): Promise<DiscoveredCheck<Spec>[]>;
  fromTerraform(state: TerraformState, note: (text: string) => void): DiscoveredCheck<Spec>[];
}
