import provideControlPlane from './control-plane.js';
import { installDependencies } from './dependencies.js';
import { progress, run, SetupError, workspaceBin } from './shell.js';

const OLDEST_NODE = '20.19';

/** @param {{ version: string, platform: string }} runtime */
export function checkRuntime({ version, platform }) {
  if (version.localeCompare(`v${OLDEST_NODE}`, 'en', { numeric: true }) < 0) {
    throw new SetupError(
      `Bellwether needs Node ${OLDEST_NODE} or later, and this is ${version}. See https://nodejs.org.`,
    );
  }
  if (platform === 'win32') {
    throw new SetupError('The demo and the tests need Linux or macOS. On Windows, use WSL.');
  }
}

export async function install() {
  checkRuntime(process);
  await installDependencies();
  await provideControlPlane();
}

/** Takes a fresh clone to built apps and a control plane. What is done already is skipped. */
export async function prepare() {
  await install();
  // .ci/run builds once, and then runs steps side by side.
  if (process.env.WORKSPACE_IS_BUILT) return;
  progress('Building');
  await run(workspaceBin('nx'), ['run-many', '--target=build', '--output-style=static']);
}
