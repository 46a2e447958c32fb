import { expect, it } from 'vitest';
import { addInstances, TAGS, useAws } from './harness.ts';

const fixture = useAws();

it.each([
  // A page of 200 passes the cap on a reply.
  [200, 240, [100, 100]],
  // So does one of 100.
  [70, 737, [100, 25, 25, 25]],
])('reads %i instances with %i addresses each', async (count, addresses, sizes) => {
  let scope;
  const arrange = (account) => {
    scope = account.accountId;
    for (const id of addInstances(account, count)) {
      account.instances.set(id, { state: 'running', addresses, tags: TAGS });
    }
  };
  await fixture.expectVerdicts([[{ instances: { tags: TAGS, minReady: count } }, arrange, 'True']]);
  const calls = fixture.aws.calls.list({ scope, operation: 'DescribeInstances' });
  expect(calls.map(({ url }) => Number(/MaxResults=(\d+)/.exec(url)[1]))).toEqual(sizes);
});
