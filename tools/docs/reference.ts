import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from '../setup/shell.js';
import { commandsPage } from './commands.ts';
import { metricsPage } from './metrics.ts';
import { reasonsPage } from './reasons.ts';
import { chartValuesPage, checksPage } from './schemas.ts';

const pages: Record<string, () => string | Promise<string>> = {
  'commands.md': commandsPage,
  'chart-values.md': chartValuesPage,
  'checks.md': checksPage,
  'reasons.md': reasonsPage,
  'metrics.md': metricsPage,
};

/** Each page of docs/reference. Writing one takes the built apps. */
export const referencePages = Object.entries(pages).map(([name, write]) => {
  const filepath = join(ROOT, 'docs/reference', name);
  const text = async () => format(await write(), { ...(await resolveConfig(filepath)), filepath });
  return { name, filepath, text };
});
