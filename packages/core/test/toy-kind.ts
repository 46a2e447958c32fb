import * as z from 'zod';
import { commonSpecFields, defineCheckKind, idList } from '../src/provider/kind.ts';

export const toyKind = defineCheckKind({
  cloud: 'Toy',
  spec: z.strictObject({
    ...commonSpecFields(),
    network: z.strictObject({ name: z.string(), zone: z.string().optional() }).optional(),
    servers: z
      .strictObject({ ids: idList(z.string().regex(/^s-/, 'must start with s-')) })
      .optional(),
  }),
  conditions: { network: 'NetworkReady', servers: 'ServersReady' },
});
