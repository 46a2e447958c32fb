import {
  cloudFlags,
  commaList,
  httpUrl,
  outOfServiceFlags,
  pollIntervalFlag,
  switchFlag,
  UsageError,
  type CoordinatorFlags,
  type Flags,
  type FlagValues,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { region } from '../kind.ts';

const hookNames = commaList
  .pipe(z.array(z.string().regex(/^[\w/*-]{1,255}$/, 'must be the names of lifecycle hooks')))
  .default([]);

export const awsCoordinatorFlags = {
  region: {
    help: "the region of the cluster's instances; the flags that call AWS need it",
    value: 'region',
    schema: region.optional(),
  },
  queueUrl: {
    help: "read EC2's, Auto Scaling's and AWS Health's events from this SQS queue",
    value: 'url',
    schema: httpUrl.optional(),
  },
  pollCloud: switchFlag('ask AWS for scale-ins, scheduled events and stopped instances'),
  pollInterval: { ...pollIntervalFlag('10s'), help: 'time between questions to AWS' },
  lifecycleHooks: {
    help: 'termination hooks to complete after the drain, with commas between; * matches any text',
    value: 'names',
    schema: hookNames,
  },
  launchHooks: {
    help: 'launch hooks to complete when the Node is Ready, with commas between; * matches any text',
    value: 'names',
    schema: hookNames,
  },
  ...outOfServiceFlags,
  ...cloudFlags,
} satisfies Flags;

export type AwsCoordinatorFlags = FlagValues<typeof awsCoordinatorFlags> &
  Pick<CoordinatorFlags, 'action' | 'drainTimeout' | 'dryRun'>;

/** The region, if any flag calls for AWS. Throws a UsageError for flags that make no sense together. */
export function regionToCall(flags: AwsCoordinatorFlags): string | undefined {
  const problem = problemWith(flags);
  if (problem) throw new UsageError(problem);
  return flags.region;
}

function problemWith(flags: AwsCoordinatorFlags): string | undefined {
  const { region, queueUrl, pollCloud, lifecycleHooks, launchHooks, outOfService } = flags;
  const hookFlag =
    (lifecycleHooks.length > 0 && '--lifecycle-hooks') ||
    (launchHooks.length > 0 && '--launch-hooks');
  const sourceFlag = (queueUrl !== undefined && '--queue-url') || (pollCloud && '--poll-cloud');
  const cloudFlag = sourceFlag || hookFlag || (outOfService && '--out-of-service');

  if (region === undefined) return cloudFlag ? `${cloudFlag} needs --region.` : undefined;
  if (!cloudFlag) {
    return '--region does nothing alone. Add --poll-cloud, --queue-url or --out-of-service.';
  }
  if (hookFlag && !sourceFlag) {
    return `${hookFlag} needs --poll-cloud or --queue-url, to learn that an instance waits.`;
  }
  if (lifecycleHooks.length > 0 && flags.action !== 'drain') {
    return '--lifecycle-hooks needs --action drain, since a hook is completed when its drain ends.';
  }
  const twice = lifecycleHooks.find((name) => !name.includes('*') && launchHooks.includes(name));
  if (twice) return `The hook ${twice} is in both --lifecycle-hooks and --launch-hooks.`;
  return queueUrl === undefined ? undefined : problemWithQueue(new URL(queueUrl), region);
}

function problemWithQueue({ hostname, pathname }: URL, region: string): string | undefined {
  if (pathname.endsWith('.fifo')) {
    return '--queue-url must name a standard queue. In a FIFO queue, one message that waits for its Node holds up the rest.';
  }
  if (!/\/\d{12}\/[\w-]{1,80}$/.test(pathname)) {
    return "--queue-url must end in the account's ID and the queue's name, as in https://sqs.eu-west-1.amazonaws.com/123456789012/events.";
  }
  const named = /(?:^|\.)sqs(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?(?:amazonaws|api)\./.exec(
    hostname,
  );
  const queueRegion = named?.[1] ?? region;
  if (queueRegion === region) return undefined;
  return `--queue-url names a queue in ${queueRegion}, but --region is ${region}.`;
}
