import { afterEach, expect, it, vi } from 'vitest';
import { handle } from '../sdk/http.ts';
import { Session } from '../sdk/session.ts';
import { Queue } from './queue.ts';

// These hosts are AWS's own, so no request may leave.
vi.mock('../sdk/http.ts', async (original) => ({
  ...(await original()),
  handle: vi.fn(() => Promise.reject(new Error('not sent'))),
}));
afterEach(() => vi.unstubAllEnvs());

it.each([
  [{}, 'sqs.us-east-1.amazonaws.com'],
  [{ AWS_USE_FIPS_ENDPOINT: 'true' }, 'sqs-fips.us-east-1.amazonaws.com'],
  [{ AWS_USE_DUALSTACK_ENDPOINT: 'true' }, 'sqs.us-east-1.api.aws'],
  [{ AWS_ENDPOINT_URL_SQS: 'https://sqs.example.invalid' }, 'sqs.example.invalid'],
])('with %j, the queue is read at %s', async (env, hostname) => {
  const usual = {
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  for (const [name, value] of Object.entries({ ...usual, ...env })) vi.stubEnv(name, value);
  const session = new Session('us-east-1', { accessKeyId: 'id', secretAccessKey: 'secret' });
  const queue = new Queue(session, 'https://sqs.us-east-1.amazonaws.com/123456789012/notices');
  const { signal } = new AbortController();
  await expect(queue.receive({ waitMs: 0, hideMs: 0 }, signal)).rejects.toThrow();
  expect(handle.mock.lastCall[0]).toMatchObject({ hostname });
});
