// One kubeconfig file, with the fields that client-go reads.
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { binaryAsText } from '../../util/yaml.ts';

/** To Go, a null, an empty string and a missing field are all the same. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
const scalar = z
  .union([z.string(), z.number(), z.boolean()], 'expected a string')
  .transform(String);
const text = optional(scalar);
// kubectl reads YAML 1.1, where `yes` and `on` are true.
const flag = optional(z.union([z.boolean(), z.stringbool()], 'expected true or false'));
const list = <T extends z.ZodType>(item: T) => optional(z.array(item));
const pem = text.transform((data) => data && Buffer.from(data, 'base64').toString());

const clusterSchema = z.object({
  server: text,
  'tls-server-name': text,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': text,
  'certificate-authority-data': pem,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: list(z.object({ name: text, extension: z.unknown().optional() })),
});

const execSchema = z.object({
  apiVersion: text,
  command: text,
  args: list(text),
  env: list(z.object({ name: text, value: text })),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const userSchema = z.object({
  'client-certificate': text,
  'client-certificate-data': pem,
  'client-key': text,
  'client-key-data': pem,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': list(scalar),
  'as-user-extra': optional(z.record(z.string(), list(scalar))),
  'auth-provider': optional(z.object({ name: text, config: optional(z.record(z.string(), text)) })),
  exec: optional(execSchema),
});

const contextSchema = z.object({ cluster: text, user: text, namespace: text });

const fileSchema = z.object({
  apiVersion: optional(z.literal('v1')),
  kind: optional(z.literal('Config')),
  'current-context': text,
  clusters: list(z.object({ name: text, cluster: optional(clusterSchema) }).nullable()),
  users: list(z.object({ name: text, user: optional(userSchema) }).nullable()),
  contexts: list(z.object({ name: text, context: optional(contextSchema) }).nullable()),
});

export type Cluster = Partial<z.infer<typeof clusterSchema>>;
export type User = Partial<z.infer<typeof userSchema>>;
export type Exec = z.infer<typeof execSchema>;

export interface KubeconfigFile {
  currentContext: string | undefined;
  clusters: Map<string, Cluster>;
  users: Map<string, User>;
  contexts: Map<string, Partial<z.infer<typeof contextSchema>>>;
}

/** Every path in the result is absolute. An empty file has no entries. */
export async function readKubeconfigFile(path: string): Promise<KubeconfigFile> {
  const parsed = fileSchema.safeParse(firstDocument(await readFile(path)) ?? {});
  if (!parsed.success) throw new Error(firstIssue(parsed.error));
  const file = parsed.data;

  const beside = (relative?: string) => relative && resolve(dirname(path), relative);
  // A bare name is looked up in PATH.
  const command = (name?: string) => (name?.includes('/') ? beside(name) : name);
  return {
    currentContext: file['current-context'],
    contexts: byName('contexts', file.contexts, ({ context }) => context ?? {}),
    clusters: byName('clusters', file.clusters, ({ cluster }) => ({
      ...cluster,
      'certificate-authority': beside(cluster?.['certificate-authority']),
    })),
    users: byName('users', file.users, ({ user }) => ({
      ...user,
      'client-certificate': beside(user?.['client-certificate']),
      'client-key': beside(user?.['client-key']),
      tokenFile: beside(user?.tokenFile),
      exec: user?.exec && { ...user.exec, command: command(user.exec.command) },
    })),
  };
}

export function firstIssue({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');
}

function firstDocument(bytes: Buffer): unknown {
  // Windows PowerShell's `>` writes UTF-16, and kubectl reads it.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  // YAML takes a lone carriage return for a line end, but the library does not.
  const yaml = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
  const [document] = parseAllDocuments(yaml, {
    merge: true,
    uniqueKeys: false,
    customTags: [binaryAsText],
    logLevel: 'silent',
  });
  const [error] = document?.errors ?? [];
  // The error's message may quote the file, which holds keys.
  if (error) throw new Error(`it is not valid YAML at line ${error.linePos?.[0].line ?? 1}`);
  return document?.toJS();
}

function byName<Entry extends { name?: string | undefined }, Value>(
  section: string,
  entries: (Entry | null)[] | undefined,
  valueOf: (entry: Entry) => Value,
): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const entry of entries ?? []) {
    if (!entry) continue;
    const name = entry.name ?? '';
    if (values.has(name)) throw new Error(`it has two ${section} named ${name}`);
    values.set(name, valueOf(entry));
  }
  return values;
}
