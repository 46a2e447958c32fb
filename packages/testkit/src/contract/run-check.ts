// The `check` command, on objects made in the test.
import { expect } from 'vitest';
import type { KubeObject } from '../objects.ts';
import { runProgram } from '../program.ts';
import type { ContractAccount, SimulatedCloud } from './adapter.ts';
import { checkManifest, secretManifest } from './manifests.ts';
import { expectSoundStatuses } from './watched-check.ts';
import type { CloudFixture } from './fixtures.ts';

interface Options {
  flags?: readonly string[];
  env?: NodeJS.ProcessEnv;
}

/** A new account, its Secret and one check. `name` is their namespace too. */
export function scenario<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  { adapter, cloud }: CloudFixture<Cloud, Account>,
  name: string,
  spec?: object,
  arrange?: (account: Account) => unknown,
) {
  const account = adapter.addAccount(cloud);
  arrange?.(account);
  const secret = secretManifest(name, account.secretData);
  const check = checkManifest(adapter, account, { namespace: name, name }, spec ?? account.section);
  return { account, secret, check, objects: [secret, check] };
}

/** Gives the objects to `check` on standard input. */
export const pipeToCheck = (
  { adapter, cloud }: CloudFixture,
  objects: readonly object[],
  { flags = [], env }: Options = {},
) =>
  runProgram(adapter.main, ['check', '-f', '-', ...cloud.flags, ...flags], {
    env: { ...cloud.env, ...env },
    input: objects.map((object) => JSON.stringify(object)).join('\n---\n'),
  });

/** That, with its output parsed and held to the invariants of a status. */
export async function runCheck(
  fixture: CloudFixture,
  objects: readonly object[],
  { flags = [], env }: Options = {},
) {
  const result = await pipeToCheck(fixture, objects, { flags: ['-o', 'json', ...flags], env });
  expect(result.stdout, result.stderr).not.toBe('');
  const list = JSON.parse(result.stdout) as { kind: string; items: KubeObject[] };
  expectSoundStatuses(list.items);
  const checks = Object.fromEntries(list.items.map((item) => [item.metadata.name, item]));
  return { ...result, list, checks };
}
