import { Command } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { checkFlags, controllerFlags } from '../programs/checks/flags.ts';
import { addFlags, expandShortFlag, readFlags } from './flags.ts';

afterEach(() => void vi.unstubAllEnvs());

function read(args, env = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const command = new Command().exitOverride();
  addFlags(command, controllerFlags);
  return readFlags(command.parse(args, { from: 'user' }), controllerFlags);
}

it.each([
  [[], {}, { grace: 300_000, cloudQps: 10, leaderElect: false, ambientNamespaces: [] }],
  [['--grace', '1m30s'], { BELLWETHER_GRACE: '1h' }, { grace: 90_000 }],
  [['--grace=0'], {}, { grace: 0 }],
  [[], { BELLWETHER_GRACE: '1.5h250ms' }, { grace: 5_400_250 }],
  [[], { BELLWETHER_GRACE: '', BELLWETHER_NAMESPACE: '' }, { grace: 300_000 }],
  [['--leader-elect'], {}, { leaderElect: true }],
  [['--leader-elect=false'], {}, { leaderElect: false }],
  [[], { BELLWETHER_LEADER_ELECT: 'false' }, { leaderElect: false }],
  [[], { BELLWETHER_LEADER_ELECT: '1' }, { leaderElect: true }],
  [['--listen', '[::1]:80'], {}, { listen: { host: '::1', port: 80 } }],
  [['--listen', ':80'], {}, { listen: { host: undefined, port: 80 } }],
  [['--ambient-namespaces', 'a, b'], {}, { ambientNamespaces: ['a', 'b'] }],
])('reads %j with %j', (args, env, expected) => {
  expect(read(args, env)).toMatchObject(expected);
});

it.each([
  [['--grace', '5'], {}, '--grace must be a duration with a unit'],
  [[], { BELLWETHER_CLOUD_QPS: 'many' }, 'BELLWETHER_CLOUD_QPS must be a number above 0'],
  [['--listen', '8080'], {}, '--listen must be HOST:PORT'],
  [['--listen', ':99999'], {}, 'at most 65535'],
  [['--leader-elect=maybe'], {}, '--leader-elect must be true or false'],
])('refuses %j with %j', (args, env, message) => {
  expect(() => read(args, env)).toThrow(message);
});

it.each([
  ['-Rf', ['--recursive=true', '-f']],
  ['-Rf=a=b.yaml', ['--recursive=true', '--file=a=b.yaml']],
  ['-Rfdir', ['--recursive=true', '-fdir']],
  ['-R=false', ['--recursive=false']],
  ['-o=json', ['--output=json']],
  ['-Rfalse', ['-Rfalse']],
  ['-ojson', ['-ojson']],
  ['-', ['-']],
  ['-xf', ['-xf']],
])('reads %s as kubectl would', (arg, expected) => {
  expect(expandShortFlag(arg, checkFlags)).toEqual(expected);
});
