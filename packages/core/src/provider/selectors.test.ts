import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { degraded, ready } from '../status/finding.ts';
import { matchesTags, namedOrSelected, summarizeMembers, tagMap } from './selectors.ts';

const [up, down] = [ready('ready'), degraded('InstanceStopped', 'stopped')];

describe('members', () => {
  it.each([
    [[up, 'starting', 'leaving'], undefined, 'ready', 'Ready'],
    [[up, down], undefined, 'degraded', 'InstanceStopped'],
    [[], undefined, 'degraded', 'InstanceNotFound'],
    [['leaving'], undefined, 'degraded', 'InstanceNotFound'],
    [['leaving', 'starting'], undefined, 'changing', 'InstanceStarting'],
    [[up, up, down], 2, 'ready', 'Ready'],
    [[up, 'starting', down], 2, 'changing', 'InstanceStarting'],
    [[up, down], 2, 'degraded', 'InstanceStopped'],
    [[up, 'leaving'], 2, 'degraded', 'InstanceTooFewReady'],
    [[], 0, 'ready', 'Ready'],
  ])('%# with minReady %s', (list, minReady, outcome, reason) => {
    const states = new Map(list.map((state, index) => [`i-${index}`, state]));
    const members = { resource: 'Instance', plural: 'instances', states, minReady };
    expect(summarizeMembers(members, { hasBeenReady: true })).toMatchObject({ outcome, reason });
  });

  it.each([
    [[up, up], 'ready', 'Ready'],
    [[up, 'leaving'], 'degraded', 'InstanceNotFound'],
    [[up, 'starting'], 'changing', 'InstanceStarting'],
    [[up, up, down], 'degraded', 'InstanceStopped'],
    [[down, 'starting', 'starting'], 'degraded', 'InstanceStopped'],
  ])('%# with minMatches 2', (list, outcome, reason) => {
    const states = new Map(list.map((state, index) => [`i-${index}`, state]));
    const members = { resource: 'Instance', plural: 'instances', states, minMatches: 2 };
    expect(summarizeMembers(members, { hasBeenReady: true })).toMatchObject({ outcome, reason });
  });
});

it.each([
  [{ a: '1' }, true],
  [{ a: '*', b: '' }, true],
  [{ a: '1*' }, false],
  [{ a: '?' }, false],
  [{ c: '*' }, false],
  [{ constructor: '*' }, false],
])('the selector %j matches: %s', (selector, matches) => {
  expect(matchesTags(selector, { a: '1', b: '' })).toBe(matches);
});

it.each([
  [{ id: 'x' }, true],
  [{ tags: { a: 'b' } }, true],
  [{}, false],
  [{ tags: {} }, false],
  [{ id: 'x', tags: { a: 'b' } }, false],
])('the section %j is valid: %s', (value, isValid) => {
  const fields = z.strictObject({ id: z.string().optional(), tags: tagMap.optional() });
  expect(namedOrSelected(fields, ['id']).safeParse(value).success).toBe(isValid);
});
