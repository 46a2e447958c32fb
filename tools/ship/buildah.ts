import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The variables that let buildah work with no engine, and keep it out of the machine's own store. */
export async function isolateBuildah(dir: string): Promise<Record<string, string>> {
  const storage = join(dir, 'storage.conf');
  const store = `graphroot = "${dir}/images"\nrunroot = "${dir}/run"`;
  await writeFile(storage, `[storage]\ndriver = "vfs"\n${store}\n`);
  return { CONTAINERS_STORAGE_CONF: storage, BUILDAH_ISOLATION: 'chroot' };
}
