import { expect, it } from 'vitest';
import { chartValueNamer, chartValuesOf } from './chart-values.ts';
import { controllerFlags } from '../programs/checks/flags.ts';

const name = chartValueNamer(chartValuesOf('controller', controllerFlags));

it.each([
  ['Raise --cloud-qps, or lower --cloud-qps.', 'controller.cloudQps'],
  ['--recover-clusters needs --cluster-api.', 'controller.recoverClusters, controller.clusterApi'],
  ['BELLWETHER_NOTIFY_URL must be a URL.', 'notify.secret.name'],
  ['Cannot serve on --listen.', 'controller.port'],
])('names the values of %s, once', (message, values) => {
  expect(name(message)).toBe(`${message} In the Helm chart: ${values}.`);
  expect(name(name(message))).toBe(name(message));
});

it.each([
  'Pass --kubeconfig FILE.',
  'Subnet blue--grace is not there.',
  'Give --graceful.',
  `${'x'.repeat(1000)} Raise --cloud-qps.`,
])('leaves a message as it is (%#)', (message) => {
  expect(name(message)).toBe(message);
});
