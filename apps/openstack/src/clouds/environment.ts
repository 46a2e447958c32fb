// The cloud that the OS_* variables describe, as an openrc file sets them.
type Environment = Readonly<Record<string, string | undefined>>;

export const variable = (env: Environment, name: string): string | undefined =>
  env[name] === '' ? undefined : env[name];

export const environmentCloudName = (env: Environment): string =>
  variable(env, 'OS_CLOUD_NAME') ?? 'envvars';

const describesCloud = (env: Environment) =>
  (variable(env, 'OS_AUTH_URL') ?? variable(env, 'OS_PROFILE')) !== undefined;

export const defaultCloudName = (env: Environment): string | undefined =>
  variable(env, 'OS_CLOUD') ?? (describesCloud(env) ? environmentCloudName(env) : undefined);

/** As the keys of an entry in clouds.yaml. Undefined if they describe no cloud. */
export function environmentEntry(env: Environment): Record<string, string> | undefined {
  if (!describesCloud(env)) return undefined;
  const entry = Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => name.startsWith('OS_') && name !== 'OS_CLOUD')
      .map(([name, value = '']) => [name.slice('OS_'.length).toLowerCase(), value]),
  );
  // To openstacksdk only OS_INSECURE=true turns verification off.
  entry.insecure = String(entry.insecure?.toLowerCase() === 'true');
  if (!entry.verify?.includes('/')) delete entry.verify;
  return entry;
}
