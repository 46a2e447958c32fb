import * as z from 'zod';
import type { Discovery, TagArgument } from '../../provider/discovery.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import { cloudFlags } from '../checks/flags.ts';
import { defineCommand, type Command } from '../../cli/command-line.ts';
import type { Flags, FlagValues } from '../../cli/flags.ts';

const tagArgument = z
  .string()
  .regex(/^[^=]/, 'must be KEY=VALUE, or KEY for any value')
  .transform((text): TagArgument => {
    const equals = text.indexOf('=');
    if (equals < 0) return { key: text, value: undefined };
    return { key: text.slice(0, equals), value: text.slice(equals + 1) };
  });

const discoverFlags = {
  tag: {
    help: 'find what has this tag in the cloud; repeat it for what has them all',
    value: 'key=value',
    isRepeatable: true,
    schema: z.array(tagArgument).default([]),
  },
  fromTerraform: {
    help: 'read the output of "terraform show -json", or a state, instead of the cloud; - for standard input',
    value: 'file',
    schema: z.string().min(1, 'must name a file').optional(),
  },
  ...cloudFlags,
} satisfies Flags;

/** The `discover` command of one cloud. */
export function discoverCommand<
  Spec extends CheckSpec,
  Credentials,
  Session,
  F extends Flags,
>(cloud: {
  kind: CheckKind<Spec>;
  /** Its scope, such as a region, and the provider's own flags. */
  flags: F;
  /** Import the SDKs here. May throw a UsageError. */
  load(flags: FlagValues<F>): Promise<Discovery<Spec, Credentials, Session>>;
}): Command {
  return defineCommand({
    name: 'discover',
    example: '--from-terraform terraform.tfstate',
    summary: `print ${cloud.kind.name}s for what has a tag in the cloud, or is in a Terraform state`,
    flags: { ...discoverFlags, ...cloud.flags },
    async run(flags, context) {
      const { runDiscover } = await import('./run-discover.ts');
      return runDiscover(cloud.kind, await cloud.load(flags), flags, context);
    },
  });
}
