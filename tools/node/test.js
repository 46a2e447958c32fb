// `npm run test:node`
import { run, workspaceBin } from '../setup/shell.js';
import { runSuite } from '../setup/suite.js';
import { prepare } from '../setup/workspace.js';

const ON_OWN_NETWORK = ['unshare', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/** Installs everything now, while there is a network. */
async function setUp() {
  await prepare();
  await run(workspaceBin('tsx'), ['tools/node/install.ts']);
}

await runSuite(setUp, ['--mode=node', ...process.argv.slice(2)], ON_OWN_NETWORK);
