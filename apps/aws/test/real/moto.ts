// An account in moto, arranged over AWS's query and JSON protocols.
import { inject } from 'vitest';

export const MOTO_URL = inject('motoUrl');
export const REGION = 'eu-west-1';

const APIS = {
  ec2: ['ec2', '2016-11-15'],
  autoScaling: ['autoscaling', '2011-01-01'],
  elb: ['elasticloadbalancing', '2012-06-01'],
  elbv2: ['elasticloadbalancing', '2015-12-01'],
  iam: ['iam', '2010-05-08'],
  sns: ['sns', '2010-03-31'],
};

/** moto finds the service and the region in the signature's scope. */
const authorizationFor = (service) =>
  `AWS4-HMAC-SHA256 Credential=operator/20260101/${REGION}/${service}/aws4_request, SignedHeaders=host, Signature=0`;

const JSON_APIS = { sqs: ['AmazonSQS', '1.0'], events: ['AWSEvents', '1.1'] };

export async function callJson(service, action, input) {
  const [target, version] = JSON_APIS[service];
  const response = await fetch(MOTO_URL, {
    method: 'POST',
    headers: {
      authorization: authorizationFor(service),
      'content-type': `application/x-amz-json-${version}`,
      'x-amz-target': `${target}.${action}`,
    },
    body: JSON.stringify(input),
  });
  if (!response.ok) throw new Error(`${action} gave ${response.status}: ${await response.text()}`);
  return response.json();
}

/** Resolves with a function that gives the text of the reply's elements of one name. */
export async function call(api, Action, parameters, account = '123456789012') {
  const [service, Version] = APIS[api];
  const response = await fetch(MOTO_URL, {
    method: 'POST',
    headers: {
      authorization: authorizationFor(service),
      'x-moto-account-id': account,
    },
    body: new URLSearchParams({ Action, Version, ...parameters }),
  });
  const xml = await response.text();
  if (!response.ok) throw new Error(`${Action} gave ${response.status}: ${xml}`);
  return (name) => [...xml.matchAll(new RegExp(`<${name}>([^<]*)`, 'g'))].map(([, text]) => text);
}

/** moto lets anyone in, unless it is told to verify signatures and policies. */
export async function enforceIam(isEnforced) {
  const url = `${MOTO_URL}/moto-api/reset-auth`;
  const response = await fetch(url, { method: 'POST', body: isEnforced ? '0' : 'inf' });
  if (!response.ok) throw new Error(`${url} gave ${response.status}`);
}

const IMAGE = 'ami-12c6146b';

export async function createVpc(account) {
  return (await call('ec2', 'CreateVpc', { CidrBlock: '10.0.0.0/16' }, account))('vpcId')[0];
}

export async function runInstances(SubnetId, count) {
  const parameters = { ImageId: IMAGE, SubnetId, MinCount: count, MaxCount: count };
  return (await call('ec2', 'RunInstances', parameters))('instanceId');
}

/** One of each resource, as the sections of a check that is ready. */
export async function createCluster(name) {
  const VpcId = await createVpc();
  const subnets = [];
  for (const [index, zone] of ['a', 'b'].entries()) {
    const reply = await call('ec2', 'CreateSubnet', {
      VpcId,
      CidrBlock: `10.0.${index * 16}.0/20`,
      AvailabilityZone: REGION + zone,
    });
    subnets.push(reply('subnetId')[0]);
  }
  const inSubnets = { 'Subnets.member.1': subnets[0], 'Subnets.member.2': subnets[1] };
  const group = await call('ec2', 'CreateSecurityGroup', {
    VpcId,
    GroupName: name,
    GroupDescription: name,
  });
  await call('autoScaling', 'CreateLaunchConfiguration', {
    LaunchConfigurationName: name,
    ImageId: IMAGE,
    InstanceType: 't3.micro',
  });
  await call('autoScaling', 'CreateAutoScalingGroup', {
    AutoScalingGroupName: name,
    LaunchConfigurationName: name,
    VPCZoneIdentifier: subnets[0],
    MinSize: 0,
    DesiredCapacity: 2,
    MaxSize: 4,
  });
  await call('elbv2', 'CreateLoadBalancer', { Name: name, ...inSubnets });
  await call('elb', 'CreateLoadBalancer', {
    LoadBalancerName: `${name}-classic`,
    'Listeners.member.1.Protocol': 'TCP',
    'Listeners.member.1.LoadBalancerPort': 6443,
    'Listeners.member.1.InstancePort': 6443,
    ...inSubnets,
  });
  return {
    vpc: { id: VpcId },
    subnets: { ids: subnets, minFreeAddresses: 10 },
    securityGroups: { ids: group('groupId') },
    instances: { ids: await runInstances(subnets[0], 2) },
    autoScalingGroup: { name },
    loadBalancer: { name },
  };
}

/** `{ a: 'b' }` as the parameters `PREFIX.1.Key` and `PREFIX.1.Value`. */
export const tagParameters = (prefix, tags) =>
  Object.fromEntries(
    Object.entries(tags).flatMap(([key, value], index) => [
      [`${prefix}.${index + 1}.Key`, key],
      [`${prefix}.${index + 1}.Value`, value],
    ]),
  );

export async function postToEks(path, body) {
  const response = await fetch(MOTO_URL + path, {
    method: 'POST',
    headers: { authorization: authorizationFor('eks'), 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
}

/** A new IAM user's keys, as a Secret holds them. */
export async function createUser(UserName, policy) {
  await call('iam', 'CreateUser', { UserName });
  const PolicyDocument = JSON.stringify(policy);
  await call('iam', 'PutUserPolicy', { UserName, PolicyName: 'only', PolicyDocument });
  const keys = await call('iam', 'CreateAccessKey', { UserName });
  return {
    AWS_ACCESS_KEY_ID: keys('AccessKeyId')[0],
    AWS_SECRET_ACCESS_KEY: keys('SecretAccessKey')[0],
  };
}
