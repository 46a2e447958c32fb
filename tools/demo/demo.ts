import { constants } from 'node:os';
import { runProgram, startControlPlane, type ControlPlane } from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import { provideWholeCluster } from '../setup/control-plane.js';
import { SetupError } from '../setup/shell.js';
import type { DemoOptions } from './options.js';
import type { Scene } from './scene.ts';
import { createSceneContext } from './context.ts';
import { Transcript } from './transcript.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

const shellWord = (word: string) =>
  /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

async function loadScene(file: URL): Promise<Scene> {
  const { default: scene } = (await import(file.href)) as { default?: Scene };
  if (!scene) throw new Error(`${file.pathname} must export a Scene as its default`);
  return scene;
}

/** With only envtest's programs, the scenes that need no more can still play. */
async function playable(scenes: Scene[]): Promise<Scene[]> {
  const others = scenes.filter(({ needsControllers }) => !needsControllers);
  try {
    if (others.length < scenes.length) await provideWholeCluster();
    return scenes;
  } catch (error) {
    if (!(error instanceof SetupError) || others.length === 0) throw error;
    for (const { title } of scenes.filter((scene) => !others.includes(scene))) {
      console.log(`NOT SHOWN: "${title}", which needs the real scheduler. ${error.message}`);
    }
    return others;
  }
}

/** Resolves with the shell's exit code for the signal. npm repeats Ctrl-C, so keep listening. */
function interruption(): Promise<number> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => resolve(128 + constants.signals[signal]));
    }
  });
}

function startScene(scene: Scene, plane: ControlPlane) {
  const transcript = new Transcript();
  const runner = createSceneContext(plane, (line) => transcript.write(line));
  const play = async () => {
    try {
      await scene.play(runner.context);
      return true;
    } catch (error) {
      transcript.write(`  FAILED: ${messageOf(error)}`);
      runner.showLogs();
      return false;
    }
  };
  return { title: scene.title, transcript, clear: () => runner.clear(), succeeded: play() };
}

/** Plays the scenes at once, prints them in order, clears up, and resolves with the exit code. */
export async function playDemo(options: DemoOptions): Promise<number> {
  const interrupted = interruption();
  const began = performance.now();
  const scenes = await playable(await Promise.all(options.scenes.map(loadScene)));

  console.log('\nStarting a real Kubernetes control plane on loopback.');
  const controllers = scenes.some(({ needsControllers }) => needsControllers);
  const plane = await startControlPlane({ controllers });
  console.log('The cloud is simulated. The programs are the built ones, and every status below');
  console.log('is read back from the API server.');

  let over = false;
  const print = (line: string) => {
    if (!over) console.log(line);
  };
  const playing = scenes.map((scene) => startScene(scene, plane));

  async function narrate(): Promise<number> {
    let failures = 0;
    for (const [index, { title, transcript, succeeded }] of playing.entries()) {
      print(`\n${index + 1}. ${title}`);
      transcript.goLive(print);
      if (!(await succeeded)) failures += 1;
    }
    if (failures > 0) {
      print(`\n${failures} of ${playing.length} scenes failed.`);
      return 1;
    }
    print('\nAt the end, `bellwether status -A` prints:\n');
    const args = ['status', '-A', '--kubeconfig', plane.kubeconfig];
    const { code, stdout, stderr } = await runProgram(mainOf('cli'), args);
    print((stdout + stderr).trimEnd().replace(/^(?=.)/gm, '    '));
    if (code !== 0) return 1;
    print(`\nDone in ${((performance.now() - began) / 1000).toFixed(0)} s.`);
    return 0;
  }

  let code = await Promise.race([interrupted, narrate()]);
  if (code === 0 && options.keep) {
    const kubectl = `${shellWord(plane.kubectlPath)} --kubeconfig ${shellWord(plane.kubeconfig)}`;
    print('Everything stays up until Ctrl-C. Look around with:');
    print(`  ${kubectl} get bellwether,nodes --all-namespaces`);
    await interrupted;
  }

  over = true;
  for (const error of (await Promise.all(playing.map(({ clear }) => clear()))).flat()) {
    console.error(`A clean-up failed: ${messageOf(error)}`);
    code ||= 1;
  }
  await plane.stop();
  return code;
}
