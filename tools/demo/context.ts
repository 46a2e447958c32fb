import { branchOfCheck, branchOfNode, checkSchema } from '@bellwether/cli/branches';
import { drawTree, nodeSchema, wantsColor, type Branch } from '@bellwether/core/internal';
import {
  runProgram,
  startProgram,
  waitFor,
  type ControlPlane,
  type KubeObject,
  type Program,
} from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import type { SceneContext } from './scene.ts';

const UNTIL_TIMEOUT_MS = 45_000;
const STOP_TIMEOUT_MS = 5000;
const LOG_TAIL_LINES = 10;
const TREE_COLUMNS = 96;

async function stop(program: Program) {
  const timer = setTimeout(() => program.kill('SIGKILL'), STOP_TIMEOUT_MS);
  await program.stop();
  clearTimeout(timer);
}

/** A scene's context, with what the demo needs to explain a failure and to clear up. */
export function createSceneContext(plane: ControlPlane, write: (line: string) => void) {
  const programs: { command: string; program: Program }[] = [];
  const cleanups: (() => unknown)[] = [];
  const show = (lines: string[]) => {
    for (const line of lines) write(`    ${line}`);
  };

  const draw = (branch: Branch) => {
    const style = { color: wantsColor(process.stdout), columns: TREE_COLUMNS };
    show(drawTree([branch], style).trimEnd().split('\n'));
  };

  const context: SceneContext = {
    plane,
    say: (text) => write(`  ${text}`),
    start(app, args, env) {
      const program = startProgram(mainOf(app), args, { env });
      programs.push({ command: [app, ...args].join(' '), program });
      cleanups.push(() => stop(program));
      return program;
    },
    run: (app, args, options) => runProgram(mainOf(app), args, options),
    onCleanup: (cleanup) => void cleanups.push(cleanup),
    async until(description, path, predicate) {
      let last: KubeObject | undefined;
      const probe = async () => {
        const object = await plane.get(path);
        last = object;
        return predicate(object) && object;
      };
      try {
        return await waitFor(description, probe, { timeoutMs: UNTIL_TIMEOUT_MS });
      } catch (error) {
        if (last) show([`Last status read: ${JSON.stringify(last.status)}`]);
        throw error;
      }
    },
    showCheck: (check) => draw(branchOfCheck(checkSchema.parse(check), Date.now())),
    showNode: (node) => draw(branchOfNode(nodeSchema.parse(node), Date.now())),
  };

  return {
    context,
    showLogs() {
      for (const { command, program } of programs) {
        write(`  The log of \`${command}\` ends:`);
        show(program.stderr().trimEnd().split('\n').slice(-LOG_TAIL_LINES));
      }
    },
    /** Runs every clean-up, and resolves with the errors of those that failed. */
    async clear(): Promise<unknown[]> {
      const errors: unknown[] = [];
      for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
        try {
          await cleanup();
        } catch (error) {
          errors.push(error);
        }
      }
      return errors;
    },
  };
}
