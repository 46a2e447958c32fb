import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A failure that the user can fix. It is shown without a stack trace. */
export class SetupError extends Error {}

/** @param {string} text */
export function progress(text) {
  console.error(`==> ${text}`);
}

/** @param {unknown} error */
export function reportFailure(error) {
  console.error(error instanceof SetupError ? error.message : error);
}

/**
 * @param {string} folder
 * @param {string} program
 */
export function hasProgram(folder, program) {
  const path = join(folder, program);
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string} program
 * @param {NodeJS.ProcessEnv} env
 */
export function findOnPath(program, env) {
  const folder = env.PATH?.split(delimiter).find((entry) => hasProgram(entry, program));
  return folder === undefined ? undefined : resolve(folder, program);
}

/**
 * Runs a command in the workspace root, on our terminal, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function run(command, args, env = process.env) {
  const child = spawn(command, args, { cwd: ROOT, env, stdio: 'inherit' });
  const line = [command, ...args].join(' ');
  await once(child, 'close').catch((/** @type {unknown} */ cause) => {
    throw new SetupError(`Could not run \`${line}\`. Is ${command} installed?`, { cause });
  });
  if (child.exitCode !== 0) {
    throw new SetupError(
      `\`${line}\` failed (${child.signalCode ?? `exit ${String(child.exitCode)}`}).`,
    );
  }
}

/**
 * The path of a program that an npm package of the workspace installed.
 * @param {string} name
 */
export const workspaceBin = (name) => join(ROOT, 'node_modules/.bin', name);
