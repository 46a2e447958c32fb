import { expect, test } from 'vitest';
import { chooseBuilder } from './build.ts';
import { builders } from './commands.ts';
import { parseRegistry } from './registry.ts';

test.each(['localhost', '127.0.0.1:5000', 'registry.example.com/a-team/b_c'])(
  '%s is a registry, with a last slash too',
  (text) => {
    expect([parseRegistry(text), parseRegistry(`${text}/`)]).toEqual([text, text]);
  },
);

test.each([
  'team',
  'team/images',
  'https://example.com',
  'example.com/Team',
  'example.com/a:1',
  '',
])('"%s" is no registry', (text) => {
  expect(() => parseRegistry(text)).toThrow('--registry must be a host');
});

test.each([
  ['127.0.0.1:5000/a:1', undefined, [false, false, true]],
  ['example.com/a:1', 'localhost:5000/node', [true, true, false]],
  ['127.0.0.1.example.com/a:1', 'localhost.example.com/node', [false, false, false]],
])('buildah gives up TLS only for loopback: %s on %s', (name, baseImage, expected) => {
  const commands = builders.buildah({ name, baseImage, buildArguments: {}, push: true });
  expect(commands.map((line) => line.includes('--tls-verify=false'))).toEqual(expected);
});

test('docker pushes both platforms, and loads its own', () => {
  const image = { name: 'example.com/a:1', baseImage: 'node:24', buildArguments: {}, timestamp: 7 };
  const line = (push) => builders.docker({ ...image, push })[0].join(' ');
  const start =
    'docker buildx build --build-arg=BASE_IMAGE=node:24 --build-arg=SOURCE_DATE_EPOCH=7';
  const end = '--tag=example.com/a:1 .';
  expect(line(true)).toBe(`${start} --platform=linux/amd64,linux/arm64 --push ${end}`);
  expect(line(false)).toBe(`${start} --load ${end}`);
});

test('a builder that is unknown or not installed is named', () => {
  expect(() => chooseBuilder('kaniko', {})).toThrow('--builder must be buildah or docker.');
  expect(() => chooseBuilder(undefined, {})).toThrow('takes buildah or docker on PATH');
  expect(() => chooseBuilder('docker', {})).toThrow('takes docker on PATH');
});
