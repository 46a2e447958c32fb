// A pause of the drains that can wait: of one Node in its annotation, of all in a ConfigMap.
import * as z from 'zod';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { parseJson } from '../../provider/notice-helpers.ts';
import { oneLine, timestamp, truncate } from '../../util/text.ts';

export const pauseAnnotation = 'bellwether.dev/pause';
export const doNotDisruptAnnotation = 'karpenter.sh/do-not-disrupt';

export const configMaps = coreResource('configmaps');
/** Every cluster has this namespace, and as a rule only its administrators write there. */
export const pauseConfigMap = { namespace: 'kube-public', name: 'bellwether-pause' };

export interface Pause {
  /** In epoch milliseconds. Infinity lasts until someone lifts it. */
  until: number;
  reason: string;
}

const pauseSchema = z.object({
  until: z.iso.datetime({ offset: true }).transform(Date.parse),
  reason: z
    .string()
    .default('')
    .transform((text) => truncate(oneLine(text), 200)),
});

export const pauseConfigMapSchema = z
  .object({ metadata: metadataSchema, data: pauseSchema.optional().catch(undefined) })
  .transform(({ metadata, data: pause }) => ({ metadata, pause }));

/** The ConfigMap's data, and as JSON the annotation. */
export const pauseData = ({ until, reason }: Pause) => ({ until: timestamp(until), reason });

export function pauseOfNode(annotations: Readonly<Record<string, string>>): Pause | undefined {
  if (annotations[doNotDisruptAnnotation] === 'true') {
    return { until: Infinity, reason: `the Node is annotated ${doNotDisruptAnnotation}` };
  }
  const text = annotations[pauseAnnotation];
  return text === undefined ? undefined : parseJson(text, pauseSchema);
}

/** The one that lasts longest, if any still does. */
export function pauseInForce(pauses: readonly (Pause | undefined)[], now: number) {
  return pauses.reduce((a, b) => (b && b.until > (a?.until ?? now) ? b : a), undefined);
}

export function describePause({ until, reason }: Pause): string {
  const end = until === Infinity ? '' : ` until ${timestamp(until)}`;
  return `Paused${end}${reason && `: ${reason.replace(/\.$/, '')}`}.`;
}
