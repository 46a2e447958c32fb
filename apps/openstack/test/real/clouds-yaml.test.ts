// openstacksdk is the oracle: the same sign-in, endpoints and certificates, or a refusal by name.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loopbackCertificate } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { loadOwnCloud } from '../../src/clouds/own-cloud.ts';
import { signIn } from '../../src/sdk/sign-in.ts';
import { apiRoot } from '../../src/sdk/urls.ts';
import { outerWins, refused, same } from './clouds-yaml-cases.ts';

const SERVICES = ['network', 'compute', 'load-balancer'];
const PLACES = ['One public', 'One internal', 'One admin', 'Two public', 'Two admin'];
const catalog = [
  ...SERVICES.map((type) => [type, 'first']),
  ['compute', 'second'],
  ['compute_legacy', 'legacy'],
].map(([type, name]) => ({
  type,
  name,
  endpoints: PLACES.map((place) => place.split(' ')).map(([region, face]) => ({
    interface: face,
    region,
    region_id: region,
    url: `https://cloud.test/${type}/${name}/${region}/${face}`,
  })),
}));

const root = mkdtempSync(join(tmpdir(), 'clouds-'));
afterAll(() => rmSync(root, { recursive: true }));

/** Gives the case a home folder of its own. */
function lay({ entry, files, env = {}, cloud = 'a', region }, { ca, cert, key }) {
  const home = mkdtempSync(join(root, 'home-'));
  const all = {
    ...{ 'ca.pem': ca, 'cert.pem': cert, 'key.pem': key, 'both.pem': cert + key },
    ...(entry && { '.config/openstack/clouds.yaml': { clouds: { a: entry } } }),
    ...files,
  };
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    writeFileSync(join(home, name), text.replace('$HOME', home));
  }
  const expanded = Object.entries(env).map(([name, value]) => [name, value.replace(/^~/, home)]);
  return { cloud, region, env: { HOME: home, ...Object.fromEntries(expanded) } };
}

const results = new Map();
beforeAll(async () => {
  const certificate = await loopbackCertificate();
  const given = [same, refused, outerWins].flatMap((group) => Object.values(group));
  const cases = given.map((each) => lay(each, certificate));
  const script = fileURLToPath(new URL('openstacksdk.py', import.meta.url));
  const input = JSON.stringify({ catalog, cases });
  const answers = JSON.parse(execFileSync(inject('openstack').python, [script], { input }));
  given.forEach((each, index) => results.set(each, { ...cases[index], answer: answers[index] }));
});

async function ours(given) {
  const { cloud: name, region, env } = results.get(given);
  const cloud = await loadOwnCloud({ cloud: name, region }, undefined, env);
  let sent;
  const http = async ({ url, json, expect: schema }) => {
    sent = { url: url.href, json };
    return { body: schema.parse({ token: { catalog } }), header: () => 'token' };
  };
  const { session } = await signIn(cloud, http, {});
  const { verify, ca, client } = cloud;
  return { signIn: sent, endpoints: SERVICES.map(session.rootOf), verify, ca, client };
}

function theirs(given) {
  const { error, signIn, endpoints, verify, cert } = results.get(given).answer;
  expect(error).toBeUndefined();
  const read = (path) => readFileSync(path, 'utf8');
  const [certPath, keyPath = certPath] = [cert].flat();
  return {
    signIn,
    endpoints: SERVICES.map((service) => apiRoot(service, endpoints[service])),
    verify: verify !== false,
    ca: typeof verify === 'string' ? read(verify) : undefined,
    client: cert ? { cert: read(certPath), key: read(keyPath) } : undefined,
  };
}

test.each(Object.entries(same))('reads %s as openstacksdk does', async (_, given) => {
  expect(await ours(given)).toEqual(theirs(given));
});

test.each(Object.entries(refused))('refuses %s, which it reads', async (key, given) => {
  expect(theirs(given).signIn.json).toBeDefined();
  await expect(ours(given)).rejects.toThrow(key);
});

test('takes a project or domain beside auth over the one inside', async () => {
  expect(await ours(outerWins.outer)).toEqual(theirs(outerWins.asIfInner));
});
