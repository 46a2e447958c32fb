// `npx nx image <app>`
import { runScript } from '../release/script.ts';
import { SetupError } from '../setup/shell.js';
import { buildImage, chooseBuilder, imageFlags } from './build.ts';
import { parseRegistry } from './registry.ts';
import { buildTagOf } from './tag.js';

const flags = { ...imageFlags, app: { type: 'string' }, push: { type: 'boolean' } } as const;

await runScript(flags, async ({ app, registry, push = false, ...values }) => {
  if (!app) throw new SetupError('Name an app: npx nx image aws');
  if (push && !registry) throw new SetupError('--push takes a --registry.');
  const image = {
    registry: registry ? parseRegistry(registry) : '',
    builder: chooseBuilder(values.builder),
    baseImage: values['base-image'],
    source: values.source,
  };
  await buildImage(app, image, { tag: buildTagOf(app, image.baseImage), push });
});
