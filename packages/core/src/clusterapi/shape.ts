import * as z from 'zod';
import { truncate } from '../util/text.ts';

/** As much of a CRD's schema as decides what the API server keeps of a value. */
export const shapeSchema = z.object({
  required: z.array(z.string()).optional(),
  maxLength: z.int().optional(),
  'x-kubernetes-preserve-unknown-fields': z.boolean().optional(),
  get properties() {
    return z.record(z.string(), shapeSchema).optional();
  },
  get items() {
    return shapeSchema.optional();
  },
});

export type Shape = z.infer<typeof shapeSchema>;

const anything: Shape = { 'x-kubernetes-preserve-unknown-fields': true };

export function shapeOfField(shape: Shape | undefined, field: string): Shape | undefined {
  const keepsUnknown = shape?.['x-kubernetes-preserve-unknown-fields'];
  return shape?.properties?.[field] ?? (keepsUnknown ? anything : undefined);
}

/** What would be stored of `value`. The rest would differ on every reconcile, or be refused. */
export function cutToShape(value: unknown, shape: Shape | undefined): unknown {
  if (!shape || value === undefined || value === '') return undefined;
  if (typeof value === 'string') return truncate(value, shape.maxLength ?? Infinity);
  if (Array.isArray(value)) return value.map((item) => cutToShape(item, shape.items ?? anything));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([field, inner]) => [field, cutToShape(inner, shapeOfField(shape, field))] as const)
      .filter(([, inner]) => inner !== undefined),
  );
}
