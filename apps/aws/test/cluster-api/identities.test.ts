import { ClusterApiObjects, conditionOf, observed, owned } from '@bellwether/testkit';
import { launchController, useCluster, watchCheck } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { awsAdapter } from '../../simulator/contract-adapter.ts';
import { checkFor, checkPath, resourceId } from '../../simulator/index.ts';
import {
  controllerKind,
  identityKinds,
  roleKind,
  staticKind,
} from '../../src/bindings/identity-kinds.ts';

const vpc = { id: resourceId('vpc', 1) };
const NOT_ALLOWED = 'False/Error/IdentityNotAllowed';
const INVALID = 'False/Error/InvalidCredentials';
const messageOf = (check) => conditionOf(check, 'Ready').message;

const fixture = useCluster(awsAdapter);
let capi, controller, capaNamespace, trusted, own;

function addAccount() {
  const account = fixture.cloud.addAccount();
  account.vpcs.set(vpc.id, { state: 'available' });
  const calls = (filter) => fixture.cloud.calls.list({ scope: account.accountId, ...filter });
  return { ...account, calls };
}

beforeAll(async () => {
  capi = new ClusterApiObjects(fixture.plane);
  await capi.install(['Cluster', 'AWSCluster', ...identityKinds]);
  capaNamespace = await fixture.plane.createNamespace();
  trusted = await fixture.plane.createNamespace();
  own = addAccount();
  const flags = ['--capa-namespace', capaNamespace, '--ambient-namespaces', trusted];
  controller = launchController(fixture, ['--cluster-api', ...flags], {
    env: { ...own.secretData, AWS_EC2_METADATA_DISABLED: 'true' },
  });
});
afterAll(() => controller?.stop());

/** A namespace and an account. Identities are cluster-wide, so their names start with the namespace. */
async function newTenant(existing) {
  const { plane } = fixture;
  const [namespace, account] = [existing ?? (await plane.createNamespace()), addAccount()];
  const allowedNamespaces = { list: [namespace] };
  const watch = (name) => watchCheck(plane, checkPath(namespace, name), { namespace, name });
  const putIdentity = async (kind, name, spec) => {
    const ref = { kind, name: `${namespace}-${name}` };
    await capi.put(kind, { name: ref.name }, { allowedNamespaces, ...spec });
    return ref;
  };
  return {
    namespace,
    account,
    watch,
    putSecret: (stringData, where = capaNamespace) =>
      plane.apply({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { namespace: where, name: namespace },
        stringData: {
          AccessKeyID: account.secretData.AWS_ACCESS_KEY_ID,
          SecretAccessKey: account.secretData.AWS_SECRET_ACCESS_KEY,
          ...stringData,
        },
      }),
    putStatic: (spec) => putIdentity(staticKind, 'keys', { secretRef: namespace, ...spec }),
    putRole: (name, spec) => putIdentity(roleKind, name, spec),
    async addCheck(credentialsRef, spec) {
      await plane.apply(checkFor(account, namespace, 'main', { credentialsRef, vpc, ...spec }));
      return watch('main');
    },
    async addCluster(mode, identityRef) {
      const spec = {
        identityRef,
        region: account.region,
        network: { vpc },
        controlPlaneLoadBalancer: { loadBalancerType: 'disabled' },
      };
      await capi.put('AWSCluster', { namespace, name: 'prod', ...mode }, spec);
      return watch('prod-awscluster');
    },
  };
}

describe.concurrent('a static identity', () => {
  it.for([
    ['no allowedNamespaces', undefined],
    ['a list of others', { list: ['other'] }],
    ['an empty list', { list: [] }],
    ['a selector of others', { selector: { matchLabels: { team: 'other' } } }],
    ['a selector with no labels', { selector: { matchLabels: {} } }],
  ])('with %s makes no call, until it allows all', async ([, allowedNamespaces], { expect }) => {
    const tenant = await newTenant();
    await tenant.putSecret();
    const check = await tenant.addCluster(observed, await tenant.putStatic({ allowedNamespaces }));
    await check.until(NOT_ALLOWED);
    expect(tenant.account.calls()).toEqual([]);
    const secretReads = { verb: 'get', resource: 'secrets', name: tenant.namespace };
    expect(await fixture.plane.requests(secretReads)).toEqual([]);

    await tenant.putStatic({ allowedNamespaces: { selector: {} } });
    await check.until('True');
  });

  it("takes its Secret from the provider's namespace alone, and follows it", async ({ expect }) => {
    const tenant = await newTenant();
    await tenant.putSecret({}, tenant.namespace);
    const check = await tenant.addCheck(await tenant.putStatic());
    const missing = await check.until('False/Warning/CredentialsNotFound');
    expect(messageOf(missing)).toContain(`${capaNamespace}/${tenant.namespace}`);

    await tenant.putSecret({ AccessKeyID: '' });
    expect(messageOf(await check.until(INVALID))).toContain('AccessKeyID is missing');
    await tenant.putSecret();
    await check.until('True');
  });

  it("is refused beside the check's own roleArn", async ({ expect }) => {
    const tenant = await newTenant();
    await tenant.putSecret();
    const roleArn = tenant.account.addRole('admin').arn;
    const check = await tenant.addCheck(await tenant.putStatic(), { roleArn });
    expect(messageOf(await check.until(INVALID))).toContain('Remove roleArn');
    expect(tenant.account.calls()).toEqual([]);
  });
});

describe.concurrent('a role identity', () => {
  it('is assumed through its sources, with all that narrows the session', async ({ expect }) => {
    const tenant = await newTenant();
    const hub = tenant.account.addRole('hub');
    const spoke = tenant.account.addRole('spoke', { trusts: [hub.arn], externalId: 'agreed' });
    tenant.account.deny('ec2:DescribeVpcs');
    await tenant.putSecret();
    const inlinePolicy = '{"Statement":[{"Effect":"Allow","Action":"ec2:*","Resource":"*"}]}';
    const policyArn = 'arn:aws:iam::aws:policy/ReadOnlyAccess';
    const ref = await tenant.putRole('spoke', {
      roleARN: spoke.arn,
      externalID: 'agreed',
      sessionName: 'team-a',
      durationSeconds: 900,
      inlinePolicy,
      policyARNs: [policyArn],
      sourceIdentityRef: await tenant.putRole('hub', {
        roleARN: hub.arn,
        sessionName: '',
        policyARNs: [],
        sourceIdentityRef: await tenant.putStatic(),
      }),
    });
    await (await tenant.addCluster(owned, ref)).until('True');

    const sent = ({ url }) => Object.fromEntries(new URLSearchParams(url.slice(2)));
    const call = { Action: 'AssumeRole', Version: '2011-06-15' };
    expect(tenant.account.calls({ service: 'sts' }).map(sent)).toEqual([
      { ...call, RoleArn: hub.arn, RoleSessionName: 'bellwether' },
      {
        ...call,
        RoleArn: spoke.arn,
        RoleSessionName: 'team-a',
        ExternalId: 'agreed',
        DurationSeconds: '900',
        Policy: inlinePolicy,
        'PolicyArns.member.1.arn': policyArn,
      },
    ]);
  });

  it.for(['spoke', 'hub', 'keys'])(
    'makes no call while link %s does not allow the namespace',
    async (closed, { expect }) => {
      const tenant = await newTenant();
      const hub = tenant.account.addRole('hub');
      const spoke = tenant.account.addRole('spoke', { trusts: [hub.arn] });
      await tenant.putSecret();
      const putChain = async (closed) => {
        const grant = (link) => link === closed && { allowedNamespaces: { list: ['other'] } };
        const putRole = (link, { arn }, sourceIdentityRef) =>
          tenant.putRole(link, { roleARN: arn, sourceIdentityRef, ...grant(link) });
        const keys = await tenant.putStatic(grant('keys'));
        return putRole('spoke', spoke, await putRole('hub', hub, keys));
      };
      const check = await tenant.addCheck(await putChain(closed));
      expect(messageOf(await check.until(NOT_ALLOWED))).toContain(`-${closed} does not allow`);
      expect(tenant.account.calls()).toEqual([]);

      await putChain();
      await check.until('True');
    },
  );

  it('is refused if its sources form a loop', async ({ expect }) => {
    const tenant = await newTenant();
    const roleARN = tenant.account.addRole('reader').arn;
    const first = { kind: roleKind, name: `${tenant.namespace}-first` };
    const second = await tenant.putRole('second', { roleARN, sourceIdentityRef: first });
    await tenant.putRole('first', { roleARN, sourceIdentityRef: second });
    const refused = await (await tenant.addCheck(first)).until(INVALID);
    expect(messageOf(refused)).toContain(`loop: ${first.name}, ${second.name}, ${first.name}`);
  });
});

// In turn, as they count the calls of the controller's one account.
describe("the controller's identity", () => {
  it('has no other name than default', async ({ expect }) => {
    const tenant = await newTenant();
    await capi.put(controllerKind, { name: 'second' }, { allowedNamespaces: {} });
    const check = await tenant.addCheck({ kind: controllerKind, name: 'second' });
    expect(messageOf(await check.until(INVALID))).toContain('the only one is default');
  });

  it('serves a cluster with no identityRef, once it allows the namespace', async ({ expect }) => {
    const tenant = await newTenant();
    const allow = (list) =>
      capi.put(controllerKind, { name: 'default' }, { allowedNamespaces: { list } });
    const check = await tenant.addCluster(observed);
    await check.until('False/Warning/IdentityNotFound');
    await allow(['other']);
    await check.until(NOT_ALLOWED);
    expect(own.calls()).toEqual([]);

    await allow([tenant.namespace]);
    await check.until('True');
    expect(own.calls({ operation: 'DescribeVpcs' })).not.toEqual([]);
  });

  it('assumes a role that has no source', async ({ expect }) => {
    const tenant = await newTenant(trusted);
    const roleARN = tenant.account.addRole('reader', { trusts: [own.principal.arn] }).arn;
    await (await tenant.addCheck(await tenant.putRole('reader', { roleARN }))).until('True');
    expect(own.calls({ service: 'sts' })).toHaveLength(1);
  });

  describe('serves no check outside --ambient-namespaces', () => {
    const credentialsRef = { kind: controllerKind, name: 'default' };
    const UNCONFIRMED = 'Unknown/OwnerUnconfirmed';
    beforeAll(() =>
      capi.put(controllerKind, { name: 'default' }, { allowedNamespaces: { selector: {} } }),
    );

    const other = { id: resourceId('vpc', 2) };
    const callsAbout = (text) => own.calls().filter(({ url }) => url.includes(text));

    it('that a person wrote', async ({ expect }) => {
      const [direct, byRole] = [await newTenant(), await newTenant()];
      const roleARN = byRole.account.addRole('outsider', { trusts: [own.principal.arn] }).arn;
      const checks = [
        await direct.addCheck(credentialsRef, { vpc: other }),
        await byRole.addCheck(await byRole.putRole('reader', { roleARN })),
      ];
      for (const check of checks) await check.until('False/Error/AmbientCredentialsNotAllowed');
      expect([other.id, 'outsider'].flatMap(callsAbout)).toEqual([]);
    });

    it('that only claims an owner', async ({ expect }) => {
      const tenant = await newTenant();
      const spec = { credentialsRef, vpc: other };
      const check = checkFor(tenant.account, tenant.namespace, 'prod-awscluster', spec);
      const owner = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta2', kind: 'AWSCluster' };
      check.metadata.ownerReferences = [{ ...owner, name: 'prod', uid: 'none' }];
      await fixture.plane.apply(check);
      await (await tenant.watch('prod-awscluster')).until(UNCONFIRMED);
      expect(callsAbout(other.id)).toEqual([]);
    });

    it('that was bound, and that a person has edited', async ({ expect }) => {
      const tenant = await newTenant();
      const check = await tenant.addCluster(observed);
      await check.until('True');
      expect(callsAbout(vpc.id)).not.toEqual([]);
      await fixture.plane.patch(check.path, { spec: { vpc: other } });
      await check.until(({ status }) => status.observedGeneration === 3);
      await check.until('True');
      expect(callsAbout(other.id)).toEqual([]);
    });
  });
});
