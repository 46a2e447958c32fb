import { runScript } from '../release/script.ts';
import { nodePrograms } from './programs.ts';

await runScript({}, async () => {
  await nodePrograms();
});
