import { expect, test } from 'vitest';
import { isForeign } from './provider-id.ts';

test.each([
  ['toy:///zone/1', false],
  ['Toy:///zone/1', false],
  [undefined, false],
  ['', false],
  ['machine-1', false],
  ['k3s://worker', false],
  ['other:///zone/1', true],
  ['toys://1', true],
  ['kind://docker/kind/kind-control-plane', true],
])('to the cloud "toy", %j is foreign: %s', (providerID, expected) => {
  expect(isForeign({ providerID }, 'toy')).toBe(expected);
});
