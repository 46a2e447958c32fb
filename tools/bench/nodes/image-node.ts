import { join } from 'node:path';
import { installFromConda } from '../../setup/conda.js';

/** The path of the Node that the images carry, in conda-forge's build. */
export async function imageNode(): Promise<string> {
  const environment = { name: 'node', packages: ['nodejs=24'], programs: ['node'] };
  return join(await installFromConda(environment), 'node');
}
