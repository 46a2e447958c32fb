import { expect, it, vi } from 'vitest';
import * as z from 'zod';
import { readTerraformState } from './terraform.ts';

const values = (id) => ({ id, password: 'hunter2' });
const shown = (address, mode, id, more) => ({
  address,
  mode,
  type: 'toy',
  values: values(id),
  ...more,
});
const raw = (module, mode, instances) => ({ module, mode, type: 'toy', name: 'a', instances });

const states = {
  'show -json': {
    format_version: '1.0',
    values: {
      root_module: {
        resources: [
          shown('toy.a', 'managed', 'root'),
          shown('toy.a', 'managed', 'old', { deposed_key: 'k' }),
          shown('data.toy.a', 'data', 'read'),
          shown('other.a', 'managed', 'x', { type: 'other' }),
        ],
        child_modules: [
          {
            child_modules: [
              {
                resources: [
                  shown('module.m.toy.a["x"]', 'managed', 'deep'),
                  shown('module.m.toy.a["y"]', 'managed', 7),
                ],
              },
            ],
          },
        ],
      },
    },
  },
  'a state': {
    version: 4,
    resources: [
      raw(undefined, 'managed', [
        { attributes: values('root') },
        { deposed: 'k', attributes: values('old') },
      ]),
      raw(undefined, 'data', [{ attributes: values('read') }]),
      { ...raw(undefined, 'managed', [{}]), type: 'other' },
      raw('module.m', 'managed', [
        { index_key: 'x', attributes: values('deep') },
        { index_key: 'y', attributes: values(7) },
      ]),
    ],
  },
};

it.each(Object.entries(states))('reads the managed resources of %s', (_, state) => {
  const note = vi.fn();
  const read = readTerraformState('f', JSON.stringify(state), note);
  expect(read.resources(['toy'], z.object({ id: z.string() }))).toEqual([
    { address: 'module.m.toy.a["x"]', id: 'deep' },
    { address: 'toy.a', id: 'root' },
  ]);
  read.noteUnread();
  expect(note.mock.calls.flat()).toEqual([
    expect.stringContaining('Passing over module.m.toy.a["y"]: its id must be text'),
    'Passing over data sources, which this state does not manage: data.toy.a.',
    'Passing over types that discover does not read: other.',
  ]);
});

it.each([
  ['', 'empty'],
  ['{"password": hunter2}', 'not a JSON object'],
  ['{"format_version": "1.2", "planned_values": {}}', 'a plan'],
  ['{"encrypted_data": "hunter2"}', 'encrypted'],
  ['{"version": 3, "modules": ["hunter2"]}', 'version 4'],
  ['{"version": 4, "resources": [{"mode": "hunter2"}]}', 'version 4'],
])('refuses %j without quoting it', (text, cause) => {
  const read = () => readTerraformState('f', text, vi.fn());
  expect(read).toThrow(cause);
  expect(read).not.toThrow('hunter2');
});

it('refuses modules that are nested without end', () => {
  const root = `${'{"child_modules":['.repeat(50_000)}${']}'.repeat(50_000)}`;
  const text = `{"format_version":"1.0","values":{"root_module":${root}}}`;
  expect(() => readTerraformState('f', text, vi.fn())).toThrow('nested more than 256 deep');
});

const marked = {
  'show -json': {
    format_version: '1.0',
    values: {
      root_module: {
        resources: [{ tags: [false, true], password: true }, { id: true }, { tags: [false] }].map(
          (marks, index) =>
            shown(`toy.a[${index}]`, 'managed', '', {
              values: { ...values('a'), tags: ['b'] },
              sensitive_values: marks,
            }),
        ),
      },
    },
  },
  'a state': {
    version: 4,
    resources: [
      raw(
        undefined,
        'managed',
        [['tags', 'password'], ['id'], []].map((names, index) => ({
          index_key: index,
          attributes: { ...values('a'), tags: ['b'] },
          sensitive_attributes: names.map((value) => [{ type: 'get_attr', value }]),
        })),
      ),
    ],
  },
};

it.each(Object.entries(marked))('holds back what %s marks sensitive', (_, state) => {
  const note = vi.fn();
  const read = readTerraformState('f', JSON.stringify(state), note);
  const schema = z.object({ id: z.string(), tags: z.array(z.string()).optional() });
  expect(read.resources(['toy'], schema)).toEqual([
    { address: 'toy.a[0]', id: 'a' },
    { address: 'toy.a[2]', id: 'a', tags: ['b'] },
  ]);
  expect(note.mock.calls.flat()).toEqual([
    'Passing over the tags of toy.a[0], which the state marks sensitive.',
    'Passing over toy.a[1]: its id is marked sensitive.',
  ]);
});
