import { join } from 'node:path';
import * as z from 'zod';
import { readPackage } from '../build/contents.js';
import { git } from '../release/git.ts';
import { findOnPath, progress, ROOT, run, SetupError } from '../setup/shell.js';
import { builders, type Builder } from './commands.ts';

/** The flags that `nx image` and `npm run release` share. */
export const imageFlags = {
  registry: { type: 'string' },
  'base-image': { type: 'string' },
  builder: { type: 'string' },
  source: { type: 'string' },
} as const;

export interface ImageOptions {
  /** Empty for an image that stays on this machine. */
  registry: string;
  builder: Builder;
  baseImage: string | undefined;
  /** The repository's web address, for a label. */
  source: string | undefined;
}

export function chooseBuilder(wanted: string | undefined, env = process.env): Builder {
  const known = Object.keys(builders) as Builder[];
  const { data: named, success } = z.enum(known).optional().safeParse(wanted);
  if (!success) throw new SetupError(`--builder must be ${known.join(' or ')}.`);
  const candidates = named ? [named] : known;
  const found = candidates.find((name) => findOnPath(name, env));
  if (found) return found;
  throw new SetupError(`Building an image takes ${candidates.join(' or ')} on PATH.`);
}

/** Makes an image of an app that is built already, and gives its name. */
export async function buildImage(
  app: string,
  { registry, builder, baseImage, source = '' }: ImageOptions,
  { tag, push }: { tag: string; push: boolean },
): Promise<string> {
  const { version, description = '' } = readPackage(join(ROOT, 'apps', app));
  const name = `${registry && `${registry}/`}bellwether-${app}:${tag}`;
  // The commit's time and not the build's, so that a second build gives the same digest.
  const [revision = '', seconds] = (await git('log', '-1', '--format=%H %ct')).split(' ');
  const timestamp = Number(seconds);
  const buildArguments = {
    APP: app,
    VERSION: version,
    DESCRIPTION: description,
    REVISION: revision,
    CREATED: new Date(timestamp * 1000).toISOString(),
    SOURCE: source,
  };
  const commands = builders[builder]({ name, buildArguments, baseImage, timestamp, push });
  for (const [program, ...args] of commands) await run(program, args);
  progress(`${push ? 'Pushed' : 'Built'} ${name}`);
  return name;
}
