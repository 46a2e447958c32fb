import { expect, test } from 'vitest';
import { regionToCall } from './flags.ts';

const none = { pollCloud: false, outOfService: false, lifecycleHooks: [], launchHooks: [] };
const region = 'eu-west-1';
const polling = { region, pollCloud: true };
const queueAt = (host, name = 'events') => ({
  region,
  queueUrl: `https://${host}/123456789012/${name}`,
});

test.each([
  [{ outOfService: true }, '--out-of-service needs --region'],
  [{ launchHooks: ['a'] }, '--launch-hooks needs --region'],
  [{ region }, '--region does nothing alone'],
  [{ region, launchHooks: ['a'] }, '--launch-hooks needs --poll-cloud or --queue-url'],
  [{ ...polling, lifecycleHooks: ['a'], action: 'cordon' }, 'needs --action drain'],
  [{ ...polling, lifecycleHooks: ['a'], launchHooks: ['a'], action: 'drain' }, 'is in both'],
  [queueAt('sqs.eu-west-1.amazonaws.com', 'events.fifo'), 'a standard queue'],
  [queueAt('sqs.us-east-1.amazonaws.com'), 'in us-east-1, but --region is eu-west-1'],
])('%j is refused', (flags, problem) => {
  expect(() => regionToCall({ ...none, ...flags })).toThrow(problem);
});

test.each([
  [{}, undefined],
  [{ ...polling, lifecycleHooks: ['*'], launchHooks: ['*'], action: 'drain' }, region],
  [{ region, outOfService: true }, region],
  [queueAt('sqs.eu-west-1.amazonaws.com'), region],
  [queueAt('vpce-0a1b.sqs.eu-west-1.vpce.amazonaws.com'), region],
])('%j calls %s', (flags, wanted) => {
  expect(regionToCall({ ...none, ...flags })).toBe(wanted);
});
