// The limits of files, in a real process with a small heap.
import { runProgram } from '@bellwether/testkit';
import { expect, it } from 'vitest';
import { main } from './harness.ts';

const env = {
  NODE_OPTIONS: '--max-old-space-size=512',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
  AWS_ACCESS_KEY_ID: 'id',
  AWS_SECRET_ACCESS_KEY: 'secret',
};
const [check, discover] = [
  ['check', '-f', '-'],
  ['discover', '--from-terraform', '-'],
];
const vpc = { id: 'vpc-0123456789abcdef0', region: 'eu-west-1' };
const stateWith = (outputs) =>
  JSON.stringify({
    version: 4,
    outputs,
    resources: [
      { mode: 'managed', type: 'aws_vpc', name: 'main', instances: [{ attributes: vpc }] },
    ],
  });
const text = (MiB) => 'x'.repeat(MiB * 2 ** 20);
const modules = (depth) => `${'{"child_modules":['.repeat(depth)}${']}'.repeat(depth)}`;

it.each([
  ['100 lists of 9,000 entries', check, () => `- [${Array(9000).fill(1)}]\n`.repeat(100), 'limit'],
  ['a state of 255 MiB', discover, () => stateWith(text(255)), '64 MiB'],
  [
    'deeply nested modules',
    discover,
    () => `{"format_version":"1.0","values":{"root_module":${modules(20_000)}}}`,
    'nested more than 256 deep',
  ],
])('refuses %s, and names the limit', async (_, args, inputOf, limit) => {
  expect(await runProgram(main, args, { env, input: inputOf() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(limit),
  });
});

it('reads a state that is at the limits of both its size and its values', async () => {
  const objects = Array(6).fill(Array(100_000).fill({}));
  // One wide character makes every character of the text take two bytes.
  const input = stateWith({ objects, text: `€${text(62)}` });
  expect(await runProgram(main, discover, { env, input })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(vpc.id),
  });
});
