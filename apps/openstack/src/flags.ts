import { commaList, type Flags } from '@bellwether/core/provider';
import * as z from 'zod';

const hostPattern = z
  .string()
  .toLowerCase()
  .regex(
    /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\])(:\d+)?$/,
    'must be hosts such as keystone.example.com, *.example.com or 10.0.0.5:5000',
  );

export const accessFlags = {
  cloudsFile: {
    help: 'the clouds.yaml for checks without credentialsRef; else OS_CLIENT_CONFIG_FILE or the standard places',
    value: 'file',
    chartValue: 'cloudsSecret',
    schema: z.string().min(1, 'must name a file').optional(),
  },
  allowedHosts: {
    help: 'talk only to these hosts, with commas between; *.example.com covers a domain',
    value: 'hosts',
    schema: commaList.pipe(z.array(hostPattern).min(1, 'must name a host')).optional(),
  },
} satisfies Flags;
