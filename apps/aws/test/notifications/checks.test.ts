import { runProgram, startControlPlane, startProgram } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { checkFor, checkPath, secretFor } from '../../simulator/index.ts';
import { INSTANCE, main, populate, reading, SECTIONS, useAws } from '../readiness/harness.ts';
import { startReceiver } from './receiver.ts';

const fixture = useAws();

test(
  'the controller tells of a check that loses Ready, fails and recovers, and not again after a restart',
  { timeout: 180_000 },
  async (context) => {
    const [plane, receiver] = await Promise.all([startControlPlane(), startReceiver(context)]);
    context.onTestFinished(() => plane.stop());
    await plane.apply((await runProgram(main, ['crds'])).stdout);
    function start() {
      const env = { ...fixture.aws.env, ...receiver.env };
      const program = startProgram(main, ['controller', '--kubeconfig', plane.kubeconfig], { env });
      context.onTestFinished(program.stop);
      return program;
    }
    const account = populate(fixture.aws.addAccount());
    const secret = secretFor(account, 'default');
    await plane.apply(secret);
    await plane.apply(
      checkFor(account, 'default', 'web', { interval: '1s', ...SECTIONS.instances }),
    );
    const first = start();
    await expect
      .poll(async () => reading(await plane.get(checkPath('default', 'web'))))
      .toBe('True');

    account.instances.delete(INSTANCE);
    await receiver.hears('check.notready', 'web');
    await plane.apply(secretFor(account, 'default', { AWS_SECRET_ACCESS_KEY: 'wrong' }));
    await receiver.hears('check.failed', 'web');
    await first.stop();

    populate(account);
    await plane.apply(secret);
    const second = start();
    await receiver.hears('check.recovered', 'web');
    await second.stop();
    expect(receiver.items()).toMatchObject([
      {
        type: 'check.notready',
        kind: 'AWSCheck',
        namespace: 'default',
        reason: 'InstanceNotFound',
      },
      { type: 'check.failed' },
      { type: 'check.recovered' },
    ]);
  },
);
