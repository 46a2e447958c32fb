// The fields that all of Resource Manager's resources have.
import { matchesTags, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';

export const stateWord = z.string().max(64);

export interface Resource {
  name: string;
  provisioningState: string | undefined;
}

export interface Tagged extends Resource {
  /** Their names are in lower case. */
  tags: Tags;
}

const lowerCaseNames = (tags: Tags): Tags =>
  Object.fromEntries(Object.entries(tags).map(([name, value]) => [name.toLowerCase(), value]));

export const commonFields = {
  name: z.string().default(''),
  tags: z
    .record(z.string(), z.string().catch(''))
    .nullish()
    .transform((tags) => lowerCaseNames(tags ?? {})),
};

export const provisioningState = stateWord.nullish().transform((state) => state ?? undefined);

export const hasState = (resource: Resource): boolean => resource.provisioningState !== undefined;

export const taggedResource = z
  .object({ ...commonFields, properties: z.object({ provisioningState }).prefault({}) })
  .transform(({ name, tags, properties }): Tagged => ({ name, tags, ...properties }));

/** Azure compares tags' names without case, and their values with it. */
export const hasTags = (selector: Tags, { tags }: Pick<Tagged, 'tags'>): boolean =>
  Object.entries(selector).every(([name, value]) =>
    matchesTags({ [name.toLowerCase()]: value }, tags),
  );
