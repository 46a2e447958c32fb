import { readdir, realpath, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { compareText, messageOf } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';

const extensions = ['.json', '.yaml', '.yml'];

/**
 * The files that the values of `-f` name, each once, as kubectl finds them. What can't be read is
 * kept, for the reader to say why. Throws a UsageError.
 */
export async function findFiles(
  values: readonly string[],
  { recursive }: { recursive: boolean },
): Promise<string[]> {
  const byRealPath = new Map<string, string>();
  for (const value of values) {
    // Commas part several paths, unless they are in a file's name.
    const isList = /^[^,]+(,[^,]+)+$/.test(value) && !(await statOf(value));
    for (const path of isList ? value.split(',') : [value]) {
      const isFolder = path !== '-' && (await statOf(path))?.isDirectory();
      const files = isFolder ? await filesIn(path, recursive) : [path];
      if (files.length === 0) {
        const advice = recursive ? '' : ' Give --recursive to read the folders in it.';
        throw new UsageError(`${path} has no file that ends in ${extensions.join(', ')}.${advice}`);
      }
      for (const file of files) {
        const real = file === '-' ? file : await realpath(file).catch(() => file);
        if (!byRealPath.has(real)) byRealPath.set(real, file);
      }
    }
  }
  return [...byRealPath.values()];
}

const statOf = (path: string) => stat(path).catch(() => undefined);

/** A link to a folder is not followed, so there is no cycle. */
async function filesIn(folder: string, recursive: boolean): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${folder}: ${messageOf(error)}.`);
  });
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(recursive ? await filesIn(path, true) : []));
    else if (extensions.includes(extname(path))) files.push(path);
  }
  return files;
}
