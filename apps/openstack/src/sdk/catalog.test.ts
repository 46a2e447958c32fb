import { expect, it } from 'vitest';
import { classify } from '../errors.ts';
import { rootOf } from './catalog.ts';

const face = { interface: 'public' };
const endpoints = [{ ...face, region: 'one', region_id: 'one', url: 'https://cloud.example' }];

function findingFor(service, listed, region) {
  const catalog = listed.map((type) => ({ type, endpoints }));
  const choices = ['network', service].map((type) => [
    type,
    { type, region, interfaces: ['public'] },
  ]);
  try {
    return rootOf(service, { cloud: { services: Object.fromEntries(choices) }, catalog });
  } catch (error) {
    return classify(error);
  }
}

it.each([
  ['load-balancer', ['network', 'compute'], 'one', 'resource'],
  ['load-balancer', ['network', 'load-balancer'], 'mistyped', 'access'],
  ['load-balancer', [], 'one', 'access'],
  ['network', ['compute', 'load-balancer'], 'one', 'access'],
  ['compute', ['network'], 'one', 'access'],
])('no %s among %j in region %s has the cause %s', (service, listed, region, cause) => {
  expect(findingFor(service, listed, region)).toMatchObject({
    outcome: 'terminal',
    cause,
    confirmBySignIn: 'ifSessionReused',
  });
});
