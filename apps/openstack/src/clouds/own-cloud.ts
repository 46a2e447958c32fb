// The caller's own cloud, found in files and variables as openstacksdk finds it.
import { closeSync, openSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { readText, UsageError } from '@bellwether/core/provider';
import { cloudFrom, type Choice, type Cloud } from './cloud.ts';
import { readEntry, unusable } from './entry.ts';
import { environmentCloudName, environmentEntry, variable } from './environment.ts';
import type { CloudsFile, Sources } from './layers.ts';
import { caPathOf, certificatesIn, clientCertificate } from './tls.ts';

const advice = 'Give --clouds-file or OS_CLIENT_CONFIG_FILE, or name a Secret in credentialsRef.';

const homeOf = (env: NodeJS.ProcessEnv) => variable(env, 'HOME') ?? homedir();

function standardFolders(env: NodeJS.ProcessEnv): string[] {
  const parents = [
    variable(env, 'XDG_CONFIG_HOME') ?? join(homeOf(env), '.config'),
    join(variable(env, 'SNAP_REAL_HOME') ?? homeOf(env), '.config'),
    ...(variable(env, 'XDG_CONFIG_DIRS') ?? '/etc/xdg').split(delimiter),
    '/etc',
  ];
  return ['.', ...new Set(parents.map((parent) => join(parent, 'openstack')))];
}

/** openstacksdk passes over a file that it may not read, such as root's in /etc/openstack. */
function isReadable(path: string): boolean {
  try {
    closeSync(openSync(path, 'r'));
    return true;
  } catch {
    return false;
  }
}

const firstIn = (folders: string[], stem: string) =>
  folders
    .flatMap((folder) => ['yaml', 'yml', 'json'].map((end) => join(folder, `${stem}.${end}`)))
    .find(isReadable);

async function read(name: string): Promise<CloudsFile> {
  try {
    return { name, text: await readText(name) };
  } catch (error) {
    throw error instanceof UsageError ? unusable(error.message) : error;
  }
}

async function findSources(
  cloud: string,
  cloudsFile: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Sources> {
  const standard = standardFolders(env);
  const environment = cloud === environmentCloudName(env) ? environmentEntry(env) : undefined;
  const main = cloudsFile ?? variable(env, 'OS_CLIENT_CONFIG_FILE') ?? firstIn(standard, 'clouds');

  // openstacksdk does not look beside the file, so there that comes last, unless our flag names it.
  const beside = main ? [dirname(main)] : [];
  const folders = cloudsFile ? [...beside, ...standard] : [...standard, ...beside];
  const secure = variable(env, 'OS_CLIENT_SECURE_FILE') ?? firstIn(folders, 'secure');
  const names = [main, secure].filter((name) => name !== undefined);
  if (names.length === 0 && !environment) {
    const variables = cloud === environmentCloudName(env) ? 'OS_AUTH_URL is not set, and ' : '';
    const where = standard.join(', ');
    throw unusable(`${variables}there is no clouds.yaml that may be read in ${where}`, advice);
  }

  const profilesName = firstIn(folders, 'clouds-public');
  const [profiles] = await Promise.allSettled(profilesName ? [read(profilesName)] : []);
  return {
    files: await Promise.all(names.map(read)),
    profiles() {
      if (profiles?.status === 'rejected') throw profiles.reason;
      return profiles?.value;
    },
    environment,
  };
}

/** Reads the files afresh, so that a rotated password counts. Throws a FindingError. */
export async function loadOwnCloud(
  choice: Choice,
  cloudsFile: string | undefined,
  env = process.env,
): Promise<Cloud> {
  const entry = readEntry(await findSources(choice.cloud, cloudsFile, env), choice);
  const cloud = cloudFrom(entry, { password: variable(env, 'OS_PASSWORD') });

  async function readPath(key: string, path = entry.filled(key)) {
    if (!path) return undefined;
    // Terraform's provider takes the PEM itself here, and an error that quoted it would show a key.
    if (path.includes('-----BEGIN')) {
      throw entry.errorAt(key, `${key} must be the path of a file, not its contents`);
    }
    return read(resolve(path.replace(/^~(?=\/)/, () => homeOf(env))));
  }
  const ca = cloud.verify ? await readPath('cacert', caPathOf(entry)) : undefined;
  const cert = await readPath('cert');
  return {
    ...cloud,
    ca: ca && certificatesIn(ca),
    client: cert && clientCertificate(cert, await readPath('key')),
  };
}
