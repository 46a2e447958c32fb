import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { fileURLToPath } from 'node:url';
import { runProgram, startProgram } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
const DEMO = pathOf('fixtures/demo.js');
const env = { KUBEBUILDER_ASSETS: process.env.KUBEBUILDER_ASSETS };

const listens = (url) =>
  new Promise((resolve) => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });

async function leftovers(stdout) {
  const { url, etcdUrl, dir } = JSON.parse(/plane (\{.*)/.exec(stdout)[1]);
  const found = {
    apiServer: await listens(url),
    etcd: await listens(etcdUrl),
    dir: existsSync(dir),
  };
  return Object.keys(found).filter((name) => found[name]);
}

async function keep() {
  const demo = startProgram(DEMO, ['--keep', '--scene', 'makes'], { env });
  onTestFinished(demo.stop);
  await expect.poll(demo.stdout, { timeout: 50_000 }).toContain('--kubeconfig');
  expect(await leftovers(demo.stdout())).toEqual(['apiServer', 'etcd', 'dir']);
  return demo;
}

test('plays scenes at once, prints them in order, and fails if one does', async () => {
  const { code, stdout } = await runProgram(DEMO, [], { env });
  expect(stdout).toMatch(
    /cloud is simulated.*1\. Waits.*Node made +Schedulable.*2\. Makes.*3\. Fails\n +FAILED: the prop broke.*1 of 3 scenes failed.*cleaned up/s,
  );
  expect(code).toBe(1);
  expect(await leftovers(stdout)).toEqual([]);
});

test('--keep prints a kubectl line that works, and Ctrl-C clears up', async () => {
  const demo = await keep();
  const [kubectl] = /^.* --kubeconfig .* get/m.exec(demo.stdout());
  expect(execSync(`${kubectl} nodes --cache-dir= -o name`).toString()).toBe('node/made\n');
  demo.kill('SIGINT');
  expect((await demo.exited).code).toBe(0);
  expect(demo.stdout()).toContain('cleaned up');
  expect(await leftovers(demo.stdout())).toEqual([]);
});

test('the control plane does not outlive a killed parent', async () => {
  const demo = await keep();
  demo.kill('SIGKILL');
  await expect.poll(() => leftovers(demo.stdout())).toEqual([]);
});

test.each([[['--kep']], [['--scene', 'absent']], [['--scene']]])(
  'npm start refuses %j in one line',
  async (args) => {
    const { code, stderr } = await runProgram(pathOf('../setup/start.js'), args);
    expect([code, stderr.trimEnd().split('\n').length]).toEqual([2, 1]);
  },
);
