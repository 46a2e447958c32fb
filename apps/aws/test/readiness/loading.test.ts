import { matchesLoadedBy, runProgram } from '@bellwether/testkit';
import { expect, it } from 'vitest';
import { main, SECTIONS, useAws } from './harness.ts';

const fixture = useAws();

const clientsLoadedBy = (run) => matchesLoadedBy(/(?<=name:"@aws-sdk\/client-)[\w-]+/g, run);

it('crds loads no SDK', async () => {
  expect(await clientsLoadedBy((options) => runProgram(main, ['crds'], options))).toEqual([]);
});

it.each([
  ['vpc', 'ec2'],
  ['pool', 'auto-scaling'],
  ['balancer', 'elastic-load-balancing-v2'],
  ['eks', 'eks'],
  ['classic', 'elastic-load-balancing'],
])('a check of a %s loads the %s client alone', async (section, client) => {
  const objects = fixture.scenario('check', SECTIONS[section]);
  expect(await clientsLoadedBy((options) => fixture.runCheck(objects, options))).toEqual([client]);
});
