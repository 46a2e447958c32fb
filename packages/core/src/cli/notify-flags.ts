import * as z from 'zod';
import { choice, httpUrl, type Flags } from './flags.ts';

const secretForm = 'must be 24 to 64 random bytes in base64, with or without whsec_ in front';

export const notifyFlags = {
  notifyUrl: {
    help: 'send notifications to this webhook',
    value: 'url',
    isSecret: true,
    // A Secret that was made from a file ends in a newline.
    schema: z.string().trim().pipe(httpUrl).optional(),
  },
  notifyFormat: {
    help: 'the format of notifications: slack, teams or cloudevents',
    value: 'format',
    default: 'slack',
    schema: choice('slack', 'teams', 'cloudevents'),
  },
  notifySecret: {
    help: 'sign each notification with this key, as Standard Webhooks does',
    value: 'key',
    isSecret: true,
    schema: z
      .string()
      .transform((text) => text.replace(/\s/g, '').replace(/^whsec_/, ''))
      .pipe(z.base64(secretForm))
      .transform((text) => Buffer.from(text, 'base64'))
      .refine(({ length }) => length >= 24 && length <= 64, secretForm)
      .optional(),
  },
  clusterName: {
    help: 'what notifications call this cluster',
    value: 'name',
    schema: z.string().trim().min(1, 'must not be empty').max(200, 'is too long').optional(),
  },
} satisfies Flags;
