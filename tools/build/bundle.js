// Bundles one app to dist/main.js.
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { compile } from './compile.js';
import { bundledPackages, readPackage, sbomOf, thirdPartyLicences } from './contents.js';

const [app] = process.argv.slice(2);
if (!app) throw new Error('Usage: bundle.js apps/<name>');

const outdir = join(app, 'dist');
await rm(outdir, { recursive: true, force: true });
const metafile = await compile(app, outdir);

// With these, the folder is all that an image or a tarball needs.
const packages = bundledPackages(metafile);
const sbom = sbomOf(readPackage(app), packages);
await writeFile(join(outdir, 'package.json'), '{ "type": "module" }\n');
await writeFile(join(outdir, 'sbom.cdx.json'), `${JSON.stringify(sbom, null, 2)}\n`);
await writeFile(join(outdir, 'THIRD-PARTY-LICENSES.txt'), thirdPartyLicences(packages));
await copyFile(new URL('../../LICENSE', import.meta.url), join(outdir, 'LICENSE'));
