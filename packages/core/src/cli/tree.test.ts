import { expect, it } from 'vitest';
import { drawTree } from './tree.ts';

const id = '/subscriptions/0/resourceGroups/prod';
const message = `The subnet ${id} is \u001b[2Jnot there. Wait until it is made.`;
const children = [
  { tone: 'waiting', label: 'SubnetReady', cells: ['SubnetNotFound'], message },
  { tone: 'good', label: 'VMSSReady', cells: ['Ready'] },
];
const branches = [{ tone: 'waiting', label: 'pool', cells: ['Provisioning'], children }];

it("wraps a message to the terminal's width, at spaces and clear of the stems", () => {
  expect(drawTree(branches, { color: false, columns: 37 }).split('\n')).toEqual([
    '● pool              Provisioning',
    '  ├─ ● SubnetReady  SubnetNotFound',
    '  │    The subnet',
    `  │    ${id}`,
    '  │    is [2Jnot there. Wait until it',
    '  │    is made.',
    '  └─ ✔ VMSSReady    Ready',
    '',
  ]);
});

it('keeps a message on one line for a pipe, and paints only when asked', () => {
  expect(drawTree(branches, { color: false })).toContain(`${id} is [2Jnot there. Wait`);
  expect(drawTree(branches, { color: false })).not.toContain('\u001b');
  expect(drawTree(branches, { color: true })).toContain('\u001b[32m✔');
});
