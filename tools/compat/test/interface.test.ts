import { describe, expect, test } from 'vitest';
import { mainOf } from '../../setup/apps.js';
import { compareCommands, readCommands } from '../commands.ts';
import { lostFrom, lostWords, readAlerts, readCrd, readValues, readWords } from '../facts.ts';
import { compareFields } from '../schemas.ts';
import { clouds, released } from './released.ts';

test.concurrent.for([...clouds, 'cli'])(
  '%s keeps its commands and flags',
  { timeout: 180_000 },
  async (app, { expect }) => {
    const { commands } = released(app);
    expect(compareCommands(commands, await readCommands(mainOf(app), commands))).toEqual([]);
  },
);

describe.each(clouds)('%s', (cloud) => {
  const { chart, crd } = released(cloud);

  test('keeps its chart values', () => {
    expect(compareFields(chart.values, readValues(cloud))).toEqual([]);
  });

  test('keeps its alerts', () => {
    expect(lostFrom(chart.alerts, readAlerts(cloud))).toEqual([]);
  });

  test("keeps its CRD's names and fields", async () => {
    const { names, fields } = await readCrd(cloud);
    expect(lostFrom(crd.names, names)).toEqual([]);
    expect(compareFields(crd.fields, fields, { prunes: true })).toEqual([]);
  });

  test('keeps its condition types and reasons', () => {
    const { all, [cloud]: own } = released('reasons');
    const promised = [...Object.values(all), ...Object.values(own)].flat();
    const words = [...readWords('packages/core'), ...readWords(`apps/${cloud}`)];
    expect(lostWords(promised, words)).toEqual([]);
  });
});
