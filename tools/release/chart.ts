import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import type { ImageOptions } from '../image/build.ts';
import { isOnLoopback } from '../image/registry.ts';
import { run } from '../setup/shell.js';
import type { Release } from './projects.ts';

/** Pushes a built chart that needs no values to find its image, and gives its name in the registry. */
export async function pushChart(
  helm: string,
  { tag, project, version, folder }: Release,
  { registry, source }: ImageOptions,
): Promise<string> {
  const name = `bellwether-${project}`;
  const scratch = await mkdtemp(join(tmpdir(), 'bellwether-chart-'));
  try {
    const chart = join(scratch, name);
    await cp(join(folder, 'chart'), chart, { recursive: true });
    const values = parseDocument(await readFile(join(chart, 'values.yaml'), 'utf8'));
    values.setIn(['image', 'registry'], registry);
    if (source) values.setIn(['monitoring', 'docsUrl'], `${source}/blob/${tag}/docs`);
    await writeFile(join(chart, 'values.yaml'), values.toString());

    // A version is released once, so its image needs no hash in its tag.
    await run(helm, ['package', chart, `--app-version=${version}`, `--destination=${scratch}`]);
    const plain = isOnLoopback(registry) ? ['--plain-http'] : [];
    const archive = join(scratch, `${name}-${version}.tgz`);
    await run(helm, ['push', archive, `oci://${registry}/charts`, ...plain]);
    return `${registry}/charts/${name}:${version}`;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
