import { expect, it } from 'vitest';
import { proxyFor } from './proxy.ts';

const proxy = 'http://proxy.test:3128';

it.each([
  ['10.0.0.0/16', ['10.0.0.1', '10.0.255.9:6443'], ['10.1.0.1', 'a.test', '[fd00::1]']],
  ['10.0.3.7/16', ['10.0.0.1'], ['10.1.0.1']],
  ['fd00::/8', ['[fd00::1]:6443'], ['[fe00::1]', '10.0.0.1']],
  ['::/0', ['[fd00::1]'], ['10.0.0.1']],
  ['10.0.0.0/33,a.test/8,.,:443', [], ['10.0.0.1', 'a.test']],
  ['10.0.0.1', ['10.0.0.1:6443'], ['10.0.0.10', '110.0.0.1']],
  ['10.0.0.1:443', ['10.0.0.1'], ['10.0.0.1:6443']],
  ['fd00:0::1', ['[fd00::1]'], ['[fd00::2]']],
  ['[fd00::1]:6443', ['[fd00::1]:6443'], ['[fd00::1]']],
  ['a.test', ['a.test', 'b.a.test:1'], ['ba.test']],
  ['.a.test', ['b.a.test'], ['a.test']],
  ['*.a.test', ['b.a.test'], ['a.test']],
  ['a.test:6443', ['b.a.test:6443'], ['a.test']],
  ['.0.1', [], ['10.0.0.1']],
  [' B.test , bücher.test,', ['b.test', 'bücher.test'], ['c.test']],
  ['a.test,*', ['c.test', '10.0.0.1'], []],
])('NO_PROXY=%s', (NO_PROXY, direct, proxied) => {
  const isDirect = (host) =>
    !proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: proxy, NO_PROXY });
  expect([...direct, ...proxied].filter(isDirect)).toEqual(direct);
});

it.each([
  ['https', { HTTPS_PROXY: proxy, https_proxy: 'http://other.test' }, proxy],
  ['https', { HTTPS_PROXY: '', https_proxy: proxy }, proxy],
  ['https', { HTTPS_PROXY: 'proxy.test:3128' }, proxy],
  ['https', { HTTP_PROXY: proxy }, undefined],
  ['https', { HTTPS_PROXY: proxy, no_proxy: 'a.test' }, undefined],
  ['http', { HTTP_PROXY: proxy }, proxy],
  ['http', { ALL_PROXY: proxy }, proxy],
])('%s with %j', (scheme, env, expected) => {
  expect(proxyFor(new URL(`${scheme}://a.test`), env)).toBe(expected);
});
