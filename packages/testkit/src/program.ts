import { scratchDirectory, startChild, type Child, type Exit } from './process.ts';

export type LogLine = { level: number | string; msg?: string } & Record<string, unknown>;

export interface Program extends Child {
  /** The complete JSON lines on standard error so far. */
  logs: () => LogLine[];
  /** Sends SIGTERM and waits for the exit. */
  stop: () => Promise<Exit>;
}

interface ProgramOptions {
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  /** Another Node than the caller's. */
  node?: string;
  nodeFlags?: readonly string[];
}

/** Starts a built program, out of reach of the caller's credentials, proxies and settings. */
export function startProgram(
  mainJsPath: string,
  args: readonly string[],
  { env, input, node = process.execPath, nodeFlags = [] }: ProgramOptions = {},
): Program {
  const home = scratchDirectory();
  const child = startChild(node, [...nodeFlags, mainJsPath, ...args], {
    env: { HOME: home.path, AWS_EC2_METADATA_DISABLED: 'true', ...env },
    input,
  });
  const exited = child.exited.finally(home.remove);
  return {
    ...child,
    exited,
    logs: () =>
      child
        .stderr()
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line) as LogLine),
    stop() {
      child.kill('SIGTERM');
      return exited;
    },
  };
}

/** Runs a built program to its end, in the same clean environment. */
export async function runProgram(
  mainJsPath: string,
  args: readonly string[],
  options: ProgramOptions = {},
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const program = startProgram(mainJsPath, args, options);
  const { code } = await program.exited;
  return { code, stdout: program.stdout(), stderr: program.stderr() };
}
