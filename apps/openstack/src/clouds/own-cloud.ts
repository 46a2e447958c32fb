// The caller's own clouds.yaml, found as the OpenStack command line finds it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readText, UsageError } from '@bellwether/core/provider';
import { certificatesIn, cloudFrom, type Choice, type Cloud } from './cloud.ts';
import { readEntry, unusable } from './entry.ts';

const advice = 'Give --clouds-file or OS_CLIENT_CONFIG_FILE, or name a Secret in credentialsRef.';

const firstIn = (folders: string[], stem: string) =>
  folders
    .flatMap((folder) => ['yaml', 'yml', 'json'].map((end) => join(folder, `${stem}.${end}`)))
    .find((path) => existsSync(path));

async function read(name: string) {
  try {
    return { name, text: await readText(name) };
  } catch (error) {
    throw error instanceof UsageError ? unusable(error.message) : error;
  }
}

/** Reads the files afresh, so that a rotated password counts. Throws a FindingError. */
export async function loadOwnCloud(
  choice: Choice,
  cloudsFile: string | undefined,
  env = process.env,
): Promise<Cloud> {
  const setting = (name: string) => (env[name] === '' ? undefined : env[name]);
  const config = setting('XDG_CONFIG_HOME') ?? join(homedir(), '.config');
  const folders = ['.', join(config, 'openstack'), '/etc/openstack'];

  const main = cloudsFile ?? setting('OS_CLIENT_CONFIG_FILE') ?? firstIn(folders, 'clouds');
  if (!main) throw unusable(`there is no clouds.yaml in ${folders.join(', ')}`, advice);
  const secure = setting('OS_CLIENT_SECURE_FILE') ?? firstIn([dirname(main), ...folders], 'secure');
  const entry = readEntry(await Promise.all((secure ? [main, secure] : [main]).map(read)), choice);
  const cloud = cloudFrom(entry, { password: setting('OS_PASSWORD') });

  const cacert = entry.text('cacert', 'ca_cert');
  if (!cacert || !cloud.verify) return cloud;
  const path = resolve(cacert.replace(/^~(?=\/)/, homedir));
  return { ...cloud, ca: certificatesIn(path, (await read(path)).text) };
}
