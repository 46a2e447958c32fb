import { expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { createLogger } from './logger.ts';
import { printableJson } from './text.ts';
import { kubernetesYaml } from './yaml.ts';

const controls = [...'\x7f\x85\x9b\u061c\u200f\u2028\u202e\u2066'];
const texts = controls.flatMap((control) => [`a${control}b`, `é\\${control}`, `a\n${control}\n`]);
const rawIn = (output) => controls.filter((control) => output.includes(control));

it.each([
  ['JSON', printableJson, JSON.parse],
  ['YAML', kubernetesYaml, parse],
])('%s has no raw control character, and reads back the same', (_, print, read) => {
  const value = Object.fromEntries(texts.map((text) => [text, [text, text.repeat(20)]]));
  expect(rawIn(print(value))).toEqual([]);
  expect(read(print(value))).toEqual(value);
});

async function logged(isTTY) {
  const lines = [];
  const stderr = { isTTY, write: (line) => lines.push(line) };
  const spy = vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr);
  onTestFinished(() => spy.mockRestore());
  const log = await createLogger('info');
  for (const text of texts) log.child({ node: text }).info({ [text]: text }, text);
  return lines;
}

it('the log has none, and reads back the same', async () => {
  const lines = await logged(false);
  expect(rawIn(lines.join())).toEqual([]);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject(
    texts.map((text) => ({ msg: text, node: text, [text]: text })),
  );
});

it('nor has the log on a terminal', async () => {
  const output = (await logged(true)).join();
  expect(rawIn(output)).toEqual([]);
  expect(output).toContain('a\\u202eb');
});
