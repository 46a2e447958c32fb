// OpenTofu and AWS's own provider build a cluster in moto, and discover reads their state.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runProgram } from '@bellwether/testkit';
import { expect, inject, onTestFinished, test } from 'vitest';
import { main, specsIn } from '../readiness/harness.ts';
import { createVpc, MOTO_URL, REGION } from './moto.ts';

const prefix = inject('openTofuPrefix');
const SECRET = 'hunter2-in-the-state';
const env = {
  AWS_ENDPOINT_URL: MOTO_URL,
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'AKIAEXAMPLE',
  AWS_SECRET_ACCESS_KEY: 'not-a-secret',
};

const requirements = `
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}`;

const network = `${requirements}
resource "aws_vpc" "this" { cidr_block = "10.9.0.0/16" }
resource "aws_subnet" "this" {
  for_each          = { a = 1, b = 2 }
  vpc_id            = aws_vpc.this.id
  cidr_block        = "10.9.\${each.value}.0/24"
  availability_zone = "${REGION}\${each.key}"
}
output "vpc" { value = aws_vpc.this.id }
output "subnets" { value = sort([for subnet in aws_subnet.this : subnet.id]) }`;

const root = (foreignVpc) => `${requirements}
provider "aws" { region = "${REGION}" }
module "network" { source = "./network" }
data "aws_vpc" "foreign" { id = "${foreignVpc}" }
resource "aws_security_group" "nodes" { vpc_id = module.network.vpc }
resource "aws_eip" "nat" {}
resource "aws_nat_gateway" "this" {
  allocation_id = aws_eip.nat.id
  subnet_id     = module.network.subnets[0]
}
resource "aws_instance" "bastion" {
  count         = 1
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = module.network.subnets[0]
  user_data     = "${SECRET}"
}
resource "aws_launch_template" "nodes" {
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "nodes" {
  name                      = "tofu-nodes"
  min_size                  = 1
  max_size                  = 3
  vpc_zone_identifier       = module.network.subnets
  wait_for_capacity_timeout = "0"
  launch_template { id = aws_launch_template.nodes.id }
}
output "spec" {
  value = {
    region           = "${REGION}"
    vpc              = { id = module.network.vpc }
    subnets          = { ids = module.network.subnets, minFreeAddresses = 1 }
    securityGroups   = { ids = [aws_security_group.nodes.id] }
    natGateways      = { ids = [aws_nat_gateway.this.id] }
    instances        = { ids = aws_instance.bastion[*].id }
    autoScalingGroup = { name = "tofu-nodes", minReady = 1 }
  }
}`;

test('both forms of a real state give the check of what it manages', async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'bellwether-'));
  onTestFinished(() => rm(cwd, { recursive: true }));
  await mkdir(join(cwd, 'network'));
  await writeFile(join(cwd, 'network/main.tf'), network);
  await writeFile(join(cwd, 'main.tf'), root(await createVpc()));
  const tofu = async (...args) => {
    const options = { cwd, env: { ...env, HOME: cwd } };
    return (await promisify(execFile)(join(prefix, 'bin/tofu'), args, options)).stdout;
  };
  // With this folder, it asks no registry.
  await tofu('init', `-plugin-dir=${join(prefix, 'plugins')}`);
  await tofu('apply', '-auto-approve', '-no-color');
  const shown = await tofu('show', '-json');
  expect(shown).toContain(SECRET);

  const [fromShown, fromState] = await Promise.all([
    runProgram(main, ['discover', '--from-terraform', '-'], { input: shown }),
    runProgram(main, ['discover', '--from-terraform', join(cwd, 'terraform.tfstate')]),
  ]);
  const wanted = JSON.parse(shown).values.outputs.spec.value;
  expect(specsIn(fromShown.stdout), fromShown.stderr).toEqual({ [REGION]: wanted });
  expect(fromState).toMatchObject({ code: 0, stdout: fromShown.stdout, stderr: fromShown.stderr });
  expect(fromState.stderr).toMatch(
    /data sources.*aws_vpc\.foreign.*\n.*aws_eip, aws_launch_template/,
  );

  const checked = await runProgram(main, ['check', '-f', '-'], { env, input: fromShown.stdout });
  expect(checked.code, checked.stdout).toBe(0);
}, 600_000);
