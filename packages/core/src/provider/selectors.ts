// Choosing resources by their tags: the fields of a spec, and what a match means.
import * as z from 'zod';
import {
  changing,
  degraded,
  FindingError,
  misconfigured,
  pending,
  ready,
  type Finding,
  type Outcome,
} from '../status/finding.ts';
import { summarizeFindings } from '../status/summary.ts';
import { compareText } from '../util/text.ts';
import { withRule } from './kind.ts';
import { absent } from './probe-helpers.ts';

export const maxMatches = 10_000;
const maxTags = 20;
const anyValue = '*';
const notEmpty = 'must hold at least one tag: an empty selector would match everything';

export type Tags = Readonly<Record<string, string>>;

/** For a cloud whose tags have values. */
export const tagMap = z
  .record(z.string().min(1, 'must not have an empty key'), z.string().max(256))
  .refine((tags) => Object.keys(tags).length > 0, notEmpty)
  .refine((tags) => Object.keys(tags).length <= maxTags, `must hold at most ${maxTags} tags`)
  .meta({ minProperties: 1, maxProperties: maxTags })
  .describe('Selects what has all of these tags. The value * means any value.');

/** For a cloud whose tags are plain words. */
export const tagList = (tag: z.ZodString) =>
  z
    .array(tag)
    .min(1, notEmpty)
    .max(maxTags, `must hold at most ${maxTags} tags`)
    .describe('Selects what has all of these tags.');

export const minReady = z
  .int('must be a whole number')
  .min(0, 'must be at least 0')
  .max(maxMatches, `must be at most ${maxMatches}`)
  .optional()
  .describe('This many ready are enough. Without it all must be ready, and at least one.');

/** Unlike `minReady`, it excuses no match that is broken. */
export const minMatches = minReady.describe('The tags must select at least this many.');

export function tooFewMatches(
  { resource, plural, count }: { resource: string; plural: string; count: number },
  needed: number | undefined,
  context: { hasBeenReady: boolean },
): Finding | undefined {
  if (count >= (needed ?? 0)) return undefined;
  return absent(resource, `${count} of the ${needed ?? 0} needed ${plural} found`, context);
}

/** A section that names its resources or selects them, but not both. `selectors` may be combined. */
export function namedOrSelected<Section extends z.ZodObject>(
  section: Section,
  named: readonly string[],
  selectors: readonly string[] = ['tags'],
): Section {
  const message = `needs ${named.join(' or ')}, or else ${selectors.join(' or ')}, but not both`;
  const hasAny = (value: object, fields: readonly string[]) =>
    fields.some((field) => Reflect.get(value, field) !== undefined);
  const cel = (fields: readonly string[]) =>
    fields.map((field) => `has(self.${field})`).join(' || ');
  const holds = (value: object) => hasAny(value, named) !== hasAny(value, selectors);
  return withRule(section, holds, `(${cel(named)}) != (${cel(selectors)})`, message);
}

/** A cloud may drop a filter or read it as a pattern, so each reply is matched again. */
export function matchesTags(selector: Tags, tags: Tags): boolean {
  return Object.entries(selector).every(
    ([key, value]) => Object.hasOwn(tags, key) && (value === anyValue || tags[key] === value),
  );
}

/** `tags a=1, b=*`, for a message. Equal selectors give equal text. */
export function describeTags(selector: Tags | readonly string[], noun = 'tags'): string {
  const terms = Array.isArray(selector)
    ? (selector as readonly string[])
    : Object.entries(selector).map((pair) => pair.join('='));
  return `${noun} ${terms.toSorted(compareText).join(', ')}`;
}

/** Call it as the pages come, so that the rest are not read. */
export function refuseTooMany(count: number, plural: string): void {
  if (count <= maxMatches) return;
  const finding = misconfigured('TooManyMatches', `more than ${maxMatches} ${plural} match`, {
    advice: 'Narrow the selector, or split the check.',
  });
  throw new FindingError(finding);
}

/** A machine that is starting or leaving is no fault. One that is gone counts as leaving. */
export type MemberState = Finding | 'starting' | 'leaving';

export interface Members {
  /** Begins the reasons: `Instance` gives `InstanceNotFound`. */
  resource: string;
  /** `instances with tags a=1` */
  plural: string;
  /** By name. A finding's message is the state alone, as for `summarizeFindings`. */
  states: ReadonlyMap<string, MemberState>;
  minReady: number | undefined;
  minMatches?: number | undefined;
}

/** One finding for resources that come and go. */
export function summarizeMembers(members: Members, context: { hasBeenReady: boolean }): Finding {
  const { resource, plural, states, minReady, minMatches } = members;
  const settled = new Map(
    [...states].flatMap(([name, state]) =>
      typeof state === 'string' ? [] : [[name, state] as const],
    ),
  );
  const count = (outcome: Outcome) =>
    [...settled.values()].filter((f) => f.outcome === outcome).length;
  const [readyCount, updating] = [count('ready'), count('changing')];
  const starting = [...states.values()].filter((state) => state === 'starting').length;
  const all = summarizeFindings(plural, settled);
  const needed = minReady ?? Math.max(1, minMatches ?? 0);

  const missing = tooFewMatches(
    { resource, plural, count: settled.size + starting },
    minMatches,
    context,
  );
  if (missing) return missing;
  const isBroken = all.outcome !== 'ready' && all.outcome !== 'changing';
  if (minReady === undefined && (isBroken || settled.size >= needed)) return all;
  if (readyCount >= needed) return ready(`${readyCount} of ${settled.size} ${plural} ready`);
  const tooFew = `${readyCount} of the ${needed} needed ${plural} ready`;
  if (readyCount + updating + starting >= needed) {
    return changing(`${resource}Starting`, `${tooFew}, with enough on their way`, {
      advice: 'Wait for them.',
    });
  }
  if (isBroken) return { ...all, message: `${tooFew}: ${all.message}` };
  if (settled.size + starting === 0) return absent(resource, `there are no ${plural}`, context);
  return (context.hasBeenReady ? degraded : pending)(`${resource}TooFewReady`, tooFew, {
    advice: 'Scale up, or lower minReady.',
  });
}

export interface NamedMembers extends Members {
  states: ReadonlyMap<string, Finding>;
  isStarting: (name: string) => boolean;
}

/** One finding for resources that a check names. Only under `minReady` may one be starting. */
export function summarizeNamed(named: NamedMembers, context: { hasBeenReady: boolean }): Finding {
  if (named.minReady === undefined) return summarizeFindings(named.plural, named.states);
  const states = new Map<string, MemberState>(
    [...named.states].map(([name, finding]) => [
      name,
      named.isStarting(name) ? 'starting' : finding,
    ]),
  );
  return summarizeMembers({ ...named, states }, context);
}
