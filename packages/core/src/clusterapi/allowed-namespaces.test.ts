import { expect, it } from 'vitest';
import { admits, allowedBy } from './allowed-namespaces.ts';

function allows(allowed, emptySelectorAllowsAll = false) {
  const verdict = admits(allowed, 'team', { emptySelectorAllowsAll });
  return typeof verdict === 'boolean' ? verdict : verdict(new Map([['tier', 'gold']]));
}

const where = (key, operator, values) => ({
  selector: { matchExpressions: [{ key, operator, values }] },
});

it.each([
  {},
  { list: null, selector: null },
  { list: ['other', 'team'] },
  { list: ['team'], selector: { matchLabels: { tier: 'silver' } } },
  { list: ['other'], selector: { matchLabels: { tier: 'gold' } } },
  where('tier', 'In', ['gold']),
  where('zone', 'NotIn', ['a']),
  where('tier', 'Exists'),
  where('zone', 'DoesNotExist'),
])('%j allows it', (allowed) => expect(allows(allowed)).toBe(true));

it.each([
  undefined,
  null,
  { list: [] },
  { list: ['team-b'] },
  { selector: { matchLabels: { tier: 'gold', zone: 'a' } } },
  where('zone', 'In', ['']),
  where('tier', 'NotIn', ['gold']),
  where('tier', 'NotIn', []),
  where('tier', 'Exists', ['gold']),
  where('constructor', 'Exists'),
  where('tier', 'Like'),
])('%j does not', (allowed) => expect(allows(allowed, true)).toBe(false));

it('leaves an empty selector to the provider, unless there is a list', () => {
  expect([false, true].map((rule) => allows({ selector: {} }, rule))).toEqual([false, true]);
  expect(allows({ list: ['other'], selector: {} }, true)).toBe(false);
});

it.each([
  [undefined, true],
  [{}, true],
  [{ matchLabels: {}, matchExpressions: [] }, true],
  [{ matchLabels: { tier: 'gold' } }, true],
  [{ matchLabels: { tier: 'silver' } }, false],
  [where('tier', 'NotIn', []).selector, false],
])('the namespaceSelector %j gives %s', (selector, verdict) => {
  expect(allows(allowedBy(selector))).toBe(verdict);
});
