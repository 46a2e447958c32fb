import { dirname } from 'node:path';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { installFromConda } from '../setup/conda.js';

const OPENTOFU = {
  name: 'opentofu',
  packages: ['opentofu=1', 'terraform-provider-aws=6'],
  programs: ['tofu'],
};

declare module 'vitest' {
  interface ProvidedContext {
    /** Holds `bin/tofu`, and AWS's provider under `plugins`. */
    openTofuPrefix: string;
  }
}

/** vitest's globalSetup. */
export default async function provideOpenTofu(project: TestProject) {
  project.provide('openTofuPrefix', dirname(await installFromConda(OPENTOFU)));
}
