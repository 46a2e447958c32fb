import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';

const roots = [
  ...['packages', 'apps'].flatMap((folder) =>
    readdirSync(new URL(folder, import.meta.url), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map((entry) => `${folder}/${entry.name}`),
  ),
  'tools',
];

const ssr = { resolve: { conditions: ['@bellwether/source', 'node'] } };
const expect = { requireAssertions: true, poll: { timeout: 20_000, interval: 50 } };

const usual = {
  // Most test files wait on servers rather than compute.
  maxWorkers: 3,
  testTimeout: 60_000,
  projects: roots.map((root) => ({
    extends: true,
    test: {
      name: basename(root),
      include: [`${root}/**/*.test.ts`],
      exclude: [...defaultExclude, 'apps/*/test/real/**', 'tools/{charts,node,ship}/**'],
    },
  })),
};

/** `npm run test:unit` */
function unit() {
  const files = roots
    .filter((root) => existsSync(new URL(`${root}/src`, import.meta.url)))
    .flatMap((root) =>
      readdirSync(new URL(`${root}/src`, import.meta.url), { recursive: true })
        .filter((file) => file.endsWith('.test.ts'))
        .map((file) => `${root}/src/${file}`),
    );
  // A module that another file has loaded would see neither a mock nor a stubbed variable.
  const needsIsolation = (file) =>
    /\bvi\.(mock|doMock|stub)/.test(readFileSync(new URL(file, import.meta.url), 'utf8'));
  const project = (name, isolate) => ({
    ssr,
    test: {
      name,
      isolate,
      include: files.filter((file) => needsIsolation(file) === isolate),
      expect,
      testTimeout: 60_000,
    },
  });
  return {
    globalSetup: [],
    maxWorkers: 2,
    // Loading the modules anew for each file takes far longer than the tests do.
    projects: [project('shared', false), project('isolated', true)],
  };
}

const launchers = {
  aws: ['tools/real/moto.ts', 'tools/real/opentofu.ts'],
  openstack: ['tools/real/openstack/launch.ts'],
};

/** `npm run test:real` */
const real = {
  // A project extends this file as read in the usual mode, so what differs must stand in it.
  projects: Object.entries(launchers).map(([name, globalSetup]) => ({
    extends: true,
    test: {
      name,
      include: [`apps/${name}/test/real/**/*.test.ts`],
      globalSetup,
      // The files share one OpenStack, and one of them changes its catalog.
      maxWorkers: 1,
      testTimeout: 180_000,
      hookTimeout: 240_000,
    },
  })),
};

/** `npm run test:ship` */
const ship = {
  projects: [
    {
      extends: true,
      test: {
        name: 'ship',
        include: ['tools/ship/**/*.test.ts'],
        globalSetup: ['tools/ship/launch.ts'],
        // These wait for `npm ci` and for builds.
        testTimeout: 900_000,
        hookTimeout: 900_000,
      },
    },
  ],
};

/** `npm run test:charts` */
const charts = {
  projects: [
    {
      extends: true,
      test: {
        name: 'charts',
        include: ['tools/charts/**/*.test.ts'],
        globalSetup: ['tools/charts/programs.ts'],
        testTimeout: 180_000,
      },
    },
  ],
};

/** `npm run test:node` */
const node = {
  projects: [
    {
      extends: true,
      test: {
        name: 'node',
        include: ['tools/node/**/*.test.ts'],
        // Emulation is slow, and far slower on a busy machine.
        testTimeout: 1_200_000,
        hookTimeout: 1_200_000,
      },
    },
  ],
};

export default defineConfig(({ mode }) => ({
  ssr,
  test: {
    globalSetup: ['tools/setup/control-plane.js'],
    hookTimeout: 120_000,
    expect,
    ...(mode === 'unit' ? unit() : ({ real, ship, charts, node }[mode] ?? usual)),
  },
}));
