// What sections have in common that name their resources, or select them by tags.
import {
  absent,
  describeTags,
  listSome,
  summarizeMembers,
  summarizeNamed,
  type Finding,
  type MemberState,
  type Tags,
} from '@bellwether/core/provider';
import type { Lookup } from '../queries/lookup.ts';
import type { AwsContext } from '../sdk/session.ts';

export interface Selection {
  ids?: string[] | undefined;
  tags?: Tags | undefined;
  minReady?: number | undefined;
  minMatches?: number | undefined;
}

export interface Kind<Item> {
  /** Begins the reasons: `Subnet` gives `SubnetNotFound`. */
  resource: string;
  plural: string;
  /** The message is the state alone. */
  judge: (item: Item) => Finding | Promise<Finding>;
  /** For a selected one. One that is named may only be starting, and only under `minReady`. */
  transitionOf?: (item: Item) => 'starting' | 'leaving' | undefined;
}

export const describeSelection = (plural: string, { ids = [], tags }: Selection): string =>
  tags ? `${plural} with ${describeTags(tags)}` : `${plural} ${listSome(ids)}`;

export async function probeMembers<Item>(
  kind: Kind<Item>,
  lookup: Lookup<Item>,
  selection: Selection,
  context: AwsContext,
): Promise<Finding> {
  const { ids = [], tags, minReady } = selection;
  if (tags) return judgeSelected(kind, await lookup.byTags(tags, context), selection, context);
  const { resource, plural, judge } = kind;
  const found = await context.together(lookup.byId, ids);
  const states = new Map<string, Finding>();
  for (const id of ids) {
    const item = found.get(id);
    states.set(id, item === undefined ? absent(resource, 'not found', context) : await judge(item));
  }
  const isStarting = (id: string) => {
    const item = found.get(id);
    return item !== undefined && kind.transitionOf?.(item) === 'starting';
  };
  return summarizeNamed({ resource, plural, states, minReady, isStarting }, context);
}

export async function judgeSelected<Item>(
  kind: Kind<Item>,
  found: ReadonlyMap<string, Item>,
  selection: Selection,
  context: { hasBeenReady: boolean },
): Promise<Finding> {
  const states = new Map<string, MemberState>();
  for (const [id, item] of found) {
    states.set(id, kind.transitionOf?.(item) ?? asAddition(await kind.judge(item)));
  }
  const plural = describeSelection(kind.plural, selection);
  const { minReady, minMatches } = selection;
  return summarizeMembers(
    { resource: kind.resource, plural, states, minReady, minMatches },
    context,
  );
}

/** A selected resource whose own state is pending is being added: an ordinary update of the set. */
const asAddition = (finding: Finding): Finding =>
  finding.outcome === 'pending' && /State|Status/.test(finding.reason)
    ? { ...finding, outcome: 'changing' }
    : finding;

/** Makes a sentence of a finding whose message is the state alone. */
export const about = (subject: string, finding: Finding): Finding => ({
  ...finding,
  message: `${subject} is ${finding.message}`,
});
