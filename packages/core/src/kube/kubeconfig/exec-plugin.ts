// client-go's protocol for credential plugins.
import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import * as z from 'zod';
import { capped } from '../../util/capped.ts';
import { oneLine } from '../../util/text.ts';
import type { Credential } from './credential-cache.ts';
import { firstIssue, type Cluster, type Exec } from './file.ts';

const apiVersions = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
const maxOutputMiB = 1;

export interface Plugin {
  apiVersion: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  installHint: string | undefined;
}

export function pluginOf(exec: Exec, cluster: Cluster, ca: string | undefined): Plugin {
  const { apiVersion = '', command, installHint } = exec;
  if (!command) throw new Error('exec has no command');
  if (!apiVersions.includes(apiVersion)) {
    throw new Error(`exec.apiVersion must be ${apiVersions.join(' or ')}`);
  }
  if (!['Never', 'IfAvailable', undefined].includes(exec.interactiveMode)) {
    throw new Error('exec.interactiveMode must be Never or IfAvailable: a plugin gets no terminal');
  }
  const env: Record<string, string> = {};
  for (const { name, value = '' } of exec.env ?? []) {
    if (!name) throw new Error('a variable in exec.env has no name');
    env[name] = value;
  }
  const spec = {
    interactive: false,
    cluster: exec.provideClusterInfo ? infoOf(cluster, ca) : undefined,
  };
  env.KUBERNETES_EXEC_INFO = `${JSON.stringify({ kind: 'ExecCredential', apiVersion, spec })}\n`;
  return { apiVersion, command, args: exec.args?.map((arg) => arg ?? '') ?? [], env, installHint };
}

function infoOf(cluster: Cluster, ca: string | undefined) {
  const own = cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec');
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] ? true : undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'] ? true : undefined,
    config: own?.extension ?? null,
  };
}

/** The plugin's file. As in Go, it is sought in our own PATH, whatever `exec.env` says. */
export function locatePlugin({ command, installHint }: Plugin): string {
  const folders = process.env.PATH?.split(delimiter) ?? ['/usr/bin', '/bin'];
  const found = folders.map((folder) => resolve(folder, command)).find(isExecutable);
  if (found) return found;
  const hint = installHint ? `. ${oneLine(installHint).replace(/\.$/, '')}` : '';
  throw new Error(`the exec plugin ${command} is missing or not executable${hint}`);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export async function runPlugin(plugin: Plugin, signal: AbortSignal): Promise<Credential> {
  const child = spawn(locatePlugin(plugin), plugin.args, {
    env: { ...process.env, ...plugin.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    // A group of its own, so that what hangs inside a wrapper script ends with the script.
    detached: true,
  });
  const kill = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  signal.addEventListener('abort', kill);
  process.once('exit', kill);

  let said = '';
  child.stderr
    .setEncoding('utf8')
    .on('data', (chunk: string) => (said = (said + chunk).slice(-500)));
  try {
    const [output, ending] = await Promise.all([
      text(capped(child.stdout, maxOutputMiB)),
      new Promise<number | string>((resolve, reject) => {
        child
          .on('error', reject)
          .on('close', (code, killedBy) => resolve(code ?? String(killedBy)));
      }),
    ]);
    if (ending !== 0) throw new Error(`it ended with ${ending}: ${oneLine(said)}`);
    return credentialIn(output, plugin.apiVersion);
  } finally {
    if (child.exitCode === null) kill();
    signal.removeEventListener('abort', kill);
    process.off('exit', kill);
  }
}

const statusSchema = z.object({
  token: z.string().nullish(),
  clientCertificateData: z.string().nullish(),
  clientKeyData: z.string().nullish(),
  expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
});

function credentialIn(output: string, apiVersion: string): Credential {
  const schema = z.object({ apiVersion: z.literal(apiVersion), status: statusSchema });
  const parsed = schema.safeParse(parseQuietly(output));
  if (!parsed.success) throw new Error(`it printed no ExecCredential: ${firstIssue(parsed.error)}`);
  const {
    token,
    expirationTimestamp,
    clientCertificateData: cert,
    clientKeyData: key,
  } = parsed.data.status;
  if (!cert !== !key || !(token || cert)) {
    throw new Error('it gave neither a token nor a certificate with its key');
  }
  return {
    headers: token ? { Authorization: `Bearer ${token.trim()}` } : {},
    tls: cert && key ? { cert, key } : {},
    lifetimeMs: (now) => (expirationTimestamp ? Date.parse(expirationTimestamp) - now : Infinity),
  };
}

/** client-go takes YAML too. A parser's error would quote the token. */
function parseQuietly(output: string): unknown {
  try {
    return parse(output, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}
