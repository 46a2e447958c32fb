import { expect, test } from 'vitest';
import { instanceIdOf, powerOf } from './instance.ts';

const id = 'i-0123456789abcdef0';

test.each([
  [`aws:///us-west-2a/${id}`, id],
  [`aws:///us-west-2-lax-1a/${id}`, id],
  [`aws:////${id}`, id],
  [`aws:///${id}`, id],
  [`aws:///us-west-1a/${id}`, undefined],
  [`aws:///us-west-21a/${id}`, undefined],
  ['aws:///us-west-2a/0a1b2c/fargate-ip-10-0-0-1.us-west-2.compute.internal', undefined],
  ['aws:///us-west-2a/i-*', undefined],
  [`openstack:///${id}`, undefined],
])('%s is the instance %s', (providerID, wanted) => {
  expect(instanceIdOf(providerID, 'us-west-2')).toBe(wanted);
});

test.each([
  ['stopped', false, 'off'],
  ['stopped', true, undefined],
  ['terminated', true, 'gone'],
  ['stopping', false, undefined],
  ['shutting-down', false, 'going'],
  ['pending', false, 'on'],
])('an instance that is %s, with hibernation %s, is %s', (state, mayHibernate, wanted) => {
  expect(powerOf({ state, mayHibernate })).toBe(wanted);
});
