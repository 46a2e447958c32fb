import { afterEach, expect, it, vi } from 'vitest';
import { settingsOf } from './settings.ts';

afterEach(() => vi.unstubAllEnvs());

it.each([
  [{ server: 'https://10.0.0.1' }, undefined],
  [{ server: 'https://10.1.0.1' }, 'http://proxy.test'],
  [{ server: 'https://localhost' }, undefined],
  [{ server: 'https://10.0.0.1', 'proxy-url': 'http://own.test' }, 'http://own.test'],
])('with a range in NO_PROXY, %j has the proxy %s', async (cluster, proxy) => {
  vi.stubEnv('HTTPS_PROXY', 'http://proxy.test');
  vi.stubEnv('NO_PROXY', '10.0.0.0/16');
  expect((await settingsOf({ cluster, user: {}, namespace: 'default' })).proxy).toBe(proxy);
});
