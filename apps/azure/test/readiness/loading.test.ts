import { matchesLoadedBy, runProgram } from '@bellwether/testkit';
import { runCheck } from '@bellwether/testkit/contract';
import { expect, it } from 'vitest';
import { main, SCALE_SET, scenariosIn, useAzure } from './harness.ts';

const fixture = useAzure();
const { scenario } = scenariosIn(fixture);

const sdksLoadedBy = (run) => matchesLoadedBy(/(?<=azsdk-js-)(identity|arm-\w+)/g, run);

it.each(['crds', '--help'])('%s loads no SDK', async (command) => {
  expect(await sdksLoadedBy((options) => runProgram(main, [command], options))).toEqual([]);
});

it.each([
  ['a load balancer', { loadBalancer: { name: 'api' } }, ['identity']],
  ['a scale set', SCALE_SET, ['arm-compute', 'identity']],
])('a check of %s loads only the SDKs that it needs', async (_, spec, sdks) => {
  const { objects } = scenario('check', spec);
  const loaded = await sdksLoadedBy((options) => runCheck(fixture, objects, options));
  expect(loaded.sort()).toEqual(sdks);
});
