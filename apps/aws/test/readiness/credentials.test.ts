import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '@bellwether/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { checkFor } from '../../simulator/index.ts';
import { main, messageOf, populate, reading, SECTIONS, useAws } from './harness.ts';
import { startInstanceRole } from './instance-role.ts';

const fixture = useAws();
const { vpc, pool } = SECTIONS;
const UNAUTHENTICATED = 'False/Error/Unauthenticated';
const UNAUTHORIZED = 'False/Error/Unauthorized';

const secretWith = (keys) => (_, extra) => Object.assign(extra.secret, keys);
const wrongKey = secretWith({ AWS_SECRET_ACCESS_KEY: 'a-wrong-key' });
const withRole = (options) => (account, extra) => {
  extra.spec.roleArn = account.addRole('team/reader', options).arn;
};

async function fileWith(text) {
  const folder = await mkdtemp(join(tmpdir(), 'bellwether-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'file'), text);
  return join(folder, 'file');
}

async function ambientCheck(account, env, spec) {
  const check = checkFor(account, 'a', 'own', { ...vpc, credentialsRef: undefined, ...spec });
  return (await fixture.runCheck([check], { env })).checks.own;
}

it("tells what is wrong with a Secret's keys", async () => {
  const echoed = ({ secretData }, extra) => {
    for (const [key, value] of Object.entries(secretData)) extra.secret[key] = `${value}\n`;
  };
  const { stdout } = await fixture.expectVerdicts([
    [vpc, echoed, 'True'],
    [vpc, wrongKey, UNAUTHENTICATED, 'AuthFailure'],
    [pool, wrongKey, UNAUTHENTICATED, 'Correct AWS_SECRET_ACCESS_KEY'],
    [pool, secretWith({ AWS_SESSION_TOKEN: 'left-over' }), UNAUTHENTICATED, 'InvalidClientTokenId'],
    [
      vpc,
      secretWith({ AWS_ACCESS_KEY_ID: 'a/b+c' }),
      'False/Error/InvalidCredentials',
      'AWS_ACCESS_KEY_ID',
    ],
    [vpc, (account) => account.deny('ec2:DescribeVpcs'), UNAUTHORIZED, 'Allow ec2:DescribeVpcs'],
  ]);
  // Both differ with each request.
  expect(stdout).not.toMatch(/String-to-Sign|Encoded authorization/);
});

it('assumes a role, in another account too', async () => {
  const elsewhere = (account, extra) => {
    account.vpcs.clear();
    const owner = populate(fixture.aws.addAccount());
    extra.spec.roleArn = owner.addRole('reader', { trusts: [account.principal.arn] }).arn;
  };
  await fixture.expectVerdicts([
    [vpc, elsewhere, 'True'],
    [vpc, withRole({ trusts: [] }), UNAUTHORIZED, 'trust policy'],
    [vpc, withRole({ externalId: 'needed' }), UNAUTHORIZED, 'sts:AssumeRole'],
    [{ ...vpc, externalId: 'needed' }, withRole({ externalId: 'needed' }), 'True'],
    [{ ...vpc, externalId: 'other' }, withRole({ externalId: 'needed' }), UNAUTHORIZED],
    [vpc, withRole({ allowed: [] }), UNAUTHORIZED, 'assumed-role/team/reader/bellwether'],
    [vpc, withRole({ sessionSeconds: 0 }), UNAUTHENTICATED, 'RequestExpired'],
  ]);
});

it("keeps a Secret apart from the process's own identity, and from endpoints", async () => {
  const account = populate(fixture.aws.addAccount());
  const env = {
    ...account.secretData,
    AWS_SESSION_TOKEN: 'of-the-process',
    AWS_REGION: 'us-east-2',
    AWS_PROFILE: 'ops',
    AWS_CONFIG_FILE: await fileWith('[profile ops]\nrole_arn=arn:aws:iam::123456789012:role/ops\n'),
  };
  await fixture.expectVerdicts(
    [
      [vpc, secretWith({ AWS_ENDPOINT_URL: 'http://127.0.0.1:1' }), 'True'],
      [vpc, withRole(), 'True'],
      [vpc, secretWith({ AWS_SECRET_ACCESS_KEY: '' }), 'False/Error/InvalidCredentials'],
    ],
    { env },
  );
  expect(fixture.aws.calls.count({ scope: account.accountId })).toBe(0);
});

it('uses the default chain without credentialsRef', async () => {
  const account = populate(fixture.aws.addAccount());
  const profile = Object.entries(account.secretData).map(
    ([key, value]) => `${key.toLowerCase()}=${value}`,
  );
  const inFile = {
    AWS_SHARED_CREDENTIALS_FILE: await fileWith(`[default]\n${profile.join('\n')}`),
  };
  expect(reading(await ambientCheck(account, account.secretData))).toBe('True');
  expect(reading(await ambientCheck(account, inFile))).toBe('True');
});

it('says at once that there are no credentials, though not for one missed beat', async () => {
  const account = populate(fixture.aws.addAccount());
  const check = checkFor(account, 'a', 'own', { ...vpc, credentialsRef: undefined });
  const role = await startInstanceRole(account);
  onTestFinished(role.stop);
  const run = (env) => fixture.runCheck([check], { env, flags: ['--wait=10m'] });

  role.failures = Infinity;
  for (const { code, checks } of await Promise.all([run({}), run(role.env)])) {
    expect([code, reading(checks.own)]).toEqual([3, 'False/Error/InvalidCredentials']);
    expect(messageOf(checks.own)).toContain('gave no credentials');
  }
  role.failures = 1;
  expect((await run(role.env)).code).toBe(0);
});

it('signs in with a web identity, and goes on to roleArn', async () => {
  const account = populate(fixture.aws.addAccount());
  const own = account.addRole('pod', {
    webIdentityToken: 'the-token',
    allowed: ['sts:AssumeRole'],
  });
  const roleArn = account.addRole('reader', { trusts: [own.arn] }).arn;
  const as = async (token) =>
    ambientCheck(
      account,
      { AWS_ROLE_ARN: own.arn, AWS_WEB_IDENTITY_TOKEN_FILE: await fileWith(token) },
      { roleArn },
    );
  expect(reading(await as('the-token'))).toBe('True');
  expect(reading(await as('another'))).toBe(UNAUTHORIZED);

  const exchange = { operation: 'AssumeRoleWithWebIdentity' };
  const before = fixture.aws.calls.count(exchange);
  const refusal = { kind: 'status', status: 400, code: 'InvalidIdentityToken' };
  onTestFinished(fixture.aws.inject(exchange, refusal));
  expect(reading(await as('the-token'))).toBe(UNAUTHENTICATED);
  expect(fixture.aws.calls.count(exchange) - before, 'the refusal is confirmed').toBe(2);
});

it.each([3_600_000, -3_600_000])(
  'a clock %i ms off fails nothing and hides nothing',
  async (ms) => {
    fixture.aws.skewClock(ms);
    onTestFinished(() => fixture.aws.skewClock(0));
    await fixture.expectVerdicts([
      [vpc, () => {}, 'True'],
      [pool, () => {}, 'True'],
      [vpc, withRole(), 'True'],
      [vpc, wrongKey, UNAUTHENTICATED],
    ]);
  },
);

it('refuses an endpoint that is no URL', async () => {
  const env = { AWS_ENDPOINT_URL: '127.0.0.1:1' };
  expect(await runProgram(main, ['check', '-f', '-'], { env, input: '' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('AWS_ENDPOINT_URL must be'),
  });
});
