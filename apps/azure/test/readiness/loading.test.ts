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

it('the network SDK is loaded only for a check that needs it', async () => {
  const loadedFor = (spec) =>
    sdksLoadedBy((options) => runCheck(fixture, scenario('check', spec).objects, options));
  expect(await loadedFor(SCALE_SET)).not.toContain('arm-network');
  expect(await loadedFor({ loadBalancer: { name: 'api' } })).toContain('arm-network');
});
