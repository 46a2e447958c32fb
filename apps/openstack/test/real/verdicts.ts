import { conditionOf, runProgram, statusViolations } from '@bellwether/testkit';
import { expect } from 'vitest';
import { checkFor, secretFor } from '../../simulator/index.ts';
import { main, reading } from '../readiness/harness.ts';

/** These servers answer one request at a time, so a request may wait behind many others. */
export const LONG_TIMEOUT_ENV = { BELLWETHER_CLOUD_TIMEOUT: '90s' };

/** `cloud` is an entry of clouds.yaml. */
export const secretWith = (cloud, namespace) =>
  secretFor({}, namespace, { 'clouds.yaml': JSON.stringify({ clouds: { openstack: cloud } }) });

/** Runs `check` once on rows of [cloud, spec, Ready's reading, part of its message]. */
export async function expectVerdicts(rows) {
  const objects = rows.flatMap(([cloud, spec], row) => [
    secretWith(cloud, `row-${row}`),
    checkFor({}, `row-${row}`, `row-${row}`, spec),
  ]);
  const { code, stdout, stderr } = await runProgram(main, ['check', '-f', '-', '-o', 'json'], {
    env: LONG_TIMEOUT_ENV,
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  });
  expect(stdout, stderr).not.toBe('');
  const { items } = JSON.parse(stdout);
  const checks = rows.map(([, , wanted, text = ''], row) => {
    const check = items.find(({ metadata }) => metadata.name === `row-${row}`);
    const { message } = conditionOf(check, 'Ready');
    expect.soft(reading(check), `row ${row}: ${message}`).toBe(wanted);
    expect.soft(message, `row ${row}`).toContain(text);
    expect.soft(statusViolations(check.status)).toEqual([]);
    return check;
  });
  return { code, checks };
}
