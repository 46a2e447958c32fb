// `npm run test:unit`
import { installDependencies } from './dependencies.js';
import { runSuite } from './suite.js';

await runSuite(installDependencies, ['--mode=unit', ...process.argv.slice(2)]);
