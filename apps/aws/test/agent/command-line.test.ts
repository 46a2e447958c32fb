import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { startMetadataSimulator } from '../../simulator/index.ts';
import { main } from './harness.ts';

let dir, metadata;
beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'bellwether-'));
  metadata = await startMetadataSimulator();
});
afterAll(() => Promise.all([rm(dir, { recursive: true }), metadata.close()]));

async function complaint(args, env = {}) {
  // Always a loopback URL: a program that wrongly starts must not reach for the real address.
  const hasUrl = args.some((arg) => arg.startsWith('--metadata-url='));
  const url = hasUrl ? [] : [`--metadata-url=${metadata.url}`];
  const result = await runProgram(main, ['agent', ...url, ...args], {
    env,
  });
  expect(result).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^bellwether-aws: .+\n$/),
  });
  return result.stderr;
}

test('--version is the version of the package', async () => {
  expect(await runProgram(main, ['--version'])).toMatchObject({
    code: 0,
    stdout: `${manifest.version}\n`,
  });
});

test('--help shows the defaults', async () => {
  const { code, stdout } = await runProgram(main, ['agent', '--help']);
  const help = stdout.replace(/\s+/g, ' ');
  expect(code).toBe(0);
  expect(help).toContain('default: http://169.254.169.254,');
  expect(help).toContain('default: 250ms,');
});

test.for([
  [[], /--node-name is required.*BELLWETHER_NODE_NAME/],
  [['--node-name=My Node'], /--node-name must .*"My Node"/],
  [['--node-name=n', '--poll-interval=250'], /--poll-interval must .*"250"/],
  [['--node-name=n', '--poll-interval=0s'], /--poll-interval must .*10ms/],
  [['--node-name=n', '--metadata-url=localhost'], /--metadata-url must .*http/],
  [['--node-name=n', '--metadata-url=https://127.0.0.1:1'], /--metadata-url must .*http:/],
  [['--node-name=n', '--metadata-ipv6'], /--metadata-ipv6 and --metadata-url/],
  [['--node-name=n', '--listen=8080'], /--listen must be HOST:PORT/],
  [['--node-name=n', '--pol-interval=1s'], /unknown option.*--pol-interval.*--help/],
  [['--node-name=n'], /--kubeconfig/],
])('%j gives one line and exit 2', async ([args, message]) => {
  expect(await complaint(args)).toMatch(message);
});

test('a bad variable is named as such', async () => {
  const env = { BELLWETHER_NODE_NAME: 'n', BELLWETHER_POLL_INTERVAL: 'often' };
  expect(await complaint([], env)).toContain('BELLWETHER_POLL_INTERVAL');
});

const kubeconfig = (user) =>
  JSON.stringify({
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'x',
  });

test.for([
  ['missing', undefined],
  ['empty', ''],
  ['not-yaml', 'clusters: [\n  - {'],
  ['no-context', 'apiVersion: v1\nkind: Config\ncurrent-context: gone\n'],
  ['lost-certificate', kubeconfig({ 'client-certificate': 'gone.crt', 'client-key': 'gone.key' })],
])('the kubeconfig %s gives one line that names a file, and exit 2', async ([name, text]) => {
  const file = join(dir, name);
  if (text !== undefined) await writeFile(file, text);
  expect(await complaint(['--node-name=n', `--kubeconfig=${file}`])).toContain(dir);
});
