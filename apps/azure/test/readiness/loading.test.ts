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

it('a check loads the SDK that signs in, and no management SDK', async () => {
  const { objects } = scenario('check', { ...SCALE_SET, loadBalancer: { name: 'api' } });
  const loaded = await sdksLoadedBy((options) => runCheck(fixture, objects, options));
  expect([...new Set(loaded)]).toEqual(['identity']);
});
