import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { loadOwnCloud } from './own-cloud.ts';

const NOBODY = 65_534;

test('passes over a file that it may not read, as openstacksdk does', async () => {
  const { path, remove } = scratchDirectory();
  onTestFinished(remove);
  chmodSync(path, 0o755);
  mkdirSync(join(path, 'openstack'));
  writeFileSync(join(path, 'openstack/secure.yaml'), 'clouds: {}', { mode: 0 });
  const env = {
    HOME: path,
    XDG_CONFIG_DIRS: path,
    OS_AUTH_URL: 'http://127.0.0.1:1/v3',
    OS_APPLICATION_CREDENTIAL_ID: 'id',
    OS_APPLICATION_CREDENTIAL_SECRET: 'secret',
    OS_AUTH_TYPE: 'v3applicationcredential',
  };

  // Root may read any file.
  if (process.geteuid() === 0) {
    process.seteuid(NOBODY);
    onTestFinished(() => process.seteuid(0));
  }
  expect(JSON.stringify(await loadOwnCloud({ cloud: 'envvars' }, undefined, env))).toContain(
    '127.0.0.1:1',
  );
});
