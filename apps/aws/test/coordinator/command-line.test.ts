import { matchesLoadedBy, runProgram } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { main } from './harness.ts';

const region = '--region=eu-west-1';
const queue = (path) => `--queue-url=http://127.0.0.1:1/${path}`;

test.each([
  [['--poll-cloud'], '--poll-cloud needs --region.'],
  [[region, '--poll-cloud', '--lifecycle-hooks=drain'], '--lifecycle-hooks needs --action drain'],
  [['--region=Ireland', '--poll-cloud'], '--region must be a region'],
  [[region, queue('events')], "must end in the account's ID"],
])('%s is a usage error', async (flags, problem) => {
  const { code, stderr } = await runProgram(main, ['coordinator', ...flags]);
  expect(stderr).toContain(problem);
  expect(code).toBe(2);
});

test('with no flag for AWS, it loads no SDK', async () => {
  // It stops at the kubeconfig, which it reads after it has loaded its cloud.
  const clientsWith = (...flags) =>
    matchesLoadedBy(/(?<=name:"@aws-sdk\/client-)[\w-]+/g, (options) =>
      runProgram(main, ['coordinator', '--kubeconfig=missing', ...flags], options),
    );
  expect(await clientsWith()).toEqual([]);
  expect(await clientsWith(region, queue('123456789012/events'))).toContain('sqs');
}, 60_000);
