// Each `import()` becomes a chunk, so a command loads only what it needs.
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

/**
 * Leaves out code that never runs, and that every node would hold in memory.
 * @type {import('esbuild').Plugin}
 */
const slimDependencies = {
  name: 'slim-dependencies',
  setup(build) {
    // KubeConfig takes two names from the generated index, and with it every model and API class.
    build.onLoad({ filter: /client-node[\\/]dist[\\/]gen[\\/]index\.js$/ }, ({ path }) => ({
      resolveDir: dirname(path),
      contents: `
        export { createConfiguration } from './configuration.js';
        export { ServerConfiguration } from './servers.js';
      `,
    }));
    // openstack-client's catalog look-up, the one part in use, makes no request.
    build.onLoad({ filter: /[\\/]node_modules[\\/]request-promise[\\/]/ }, () => ({
      contents: '',
    }));
    // node-fetch uses this, and its Unicode tables, only on a Node that has no URL class.
    build.onResolve({ filter: /^whatwg-url$/ }, ({ importer }) =>
      /[\\/]node-fetch[\\/]/.test(importer) ? { path: 'node:url', external: true } : undefined,
    );
  },
};

/**
 * Writes an app's `main.js` and its chunks, and returns esbuild's account of them.
 * @param {string} app
 * @param {string} outdir
 */
export async function compile(app, outdir) {
  const { metafile } = await build({
    entryPoints: [join(app, 'src/main.ts')],
    outdir,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    conditions: ['@bellwether/source', 'module'],
    mainFields: ['module', 'main'],
    // V8 keeps the source text in memory. Names stay, for stack traces and for SDKs that read them.
    minifyWhitespace: true,
    minifySyntax: true,
    plugins: [slimDependencies],
    legalComments: 'none',
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
    metafile: true,
    logLevel: 'warning',
  });
  return metafile;
}
