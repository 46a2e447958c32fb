import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { ROOT } from '../setup/shell.js';

/**
 * The tag that a built app's chart asks for: the version, and a hash of the build. Another base makes
 * another image, so it adds a hash of its own.
 * @param {string} app
 * @param {string} [baseImage]
 */
export function buildTagOf(app, baseImage) {
  const chart = readFileSync(join(ROOT, 'apps', app, 'chart/Chart.yaml'), 'utf8');
  const { appVersion } = z.object({ appVersion: z.string() }).parse(parse(chart));
  if (!baseImage) return appVersion;
  return `${appVersion}-${createHash('sha256').update(baseImage).digest('hex').slice(0, 8)}`;
}
