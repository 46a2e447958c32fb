// Checks our schemas of built-in objects against Kubernetes' own types. Only the compiler runs this.
import type * as z from 'zod';
import type { V1Lease, V1Node, V1Pod } from './kube/api-types.ts';
import type { leaseSchema } from './kube/lease.ts';
import type { podSchema } from './nodes/model/pod.ts';
import type { nodeSchema } from './nodes/model/node.ts';

/**
 * The paths of the fields in `Ours` that `Theirs` lacks, or gives another type. What either leaves
 * open, as Kubernetes does `fieldsV1`, is not compared.
 */
type Mismatches<Ours, Theirs, Path extends string = ''> = unknown extends Ours
  ? never
  : unknown extends Theirs
    ? never
    : Compare<NonNullable<Ours>, OnTheWire<NonNullable<Theirs>>, Path>;

/** The library turns timestamps into Dates. We read the JSON. */
type OnTheWire<Value> = Value extends Date ? string : Value;

type Compare<Ours, Theirs, Path extends string> = Ours extends readonly (infer Item)[]
  ? Theirs extends readonly (infer TheirItem)[]
    ? Mismatches<Item, TheirItem, `${Path}[]`>
    : Path
  : Ours extends object
    ? Theirs extends readonly unknown[] | string | number | boolean
      ? Path
      : CompareFields<Ours, Theirs, Path>
    : Ours extends Theirs
      ? never
      : Path;

type CompareFields<Ours, Theirs, Path extends string> = {
  [Key in keyof Ours & string]: Key extends keyof Theirs
    ? Mismatches<Ours[Key], Theirs[Key], `${Path}.${Key}`>
    : `${Path}.${Key}`;
}[keyof Ours & string];

/** The compiler's error names the path of the field. */
type None<Paths extends never> = Paths;

export type Conformance = [
  None<Mismatches<z.input<typeof nodeSchema>, V1Node>>,
  None<Mismatches<z.input<typeof podSchema>, V1Pod>>,
  None<Mismatches<z.input<typeof leaseSchema>, V1Lease>>,
];

/** Keeps the check honest: each of these has to fail it. */
export type Counterexamples = [
  // @ts-expect-error A misspelt optional field.
  None<Mismatches<{ spec?: { providerId?: string } }, V1Node>>,
  // @ts-expect-error A wrong type, inside a list.
  None<Mismatches<{ status: { conditions: { status: boolean }[] } }, V1Node>>,
  // @ts-expect-error A wrong type, inside a map.
  None<Mismatches<{ metadata: { labels: { zone?: number } } }, V1Node>>,
  // @ts-expect-error An object for a list.
  None<Mismatches<{ spec: { tolerations: { length: number } } }, V1Pod>>,
  // @ts-expect-error A list for an object.
  None<Mismatches<{ status: { phase: string }[] }, V1Pod>>,
  // @ts-expect-error A number for a timestamp.
  None<Mismatches<{ spec: { renewTime: number } }, V1Lease>>,
];
