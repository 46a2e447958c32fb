// The keys of one cloud, laid over each other from several files. Each remembers where it stands.
import type { YamlDocument } from '@bellwether/core/provider';
import * as z from 'zod';
import { canonicalKey, isTextKey, problemWith } from './keys.ts';

/** A value, and where it stands. */
export interface Setting {
  document: YamlDocument;
  path: PropertyKey[];
  value: unknown;
}

export const isNothing = (value: unknown): boolean =>
  value === undefined ||
  value === null ||
  (typeof value === 'string' && /^(null|~|)$/.test(value.trim()));

export const orNothing = (fallback: unknown) => (value: unknown) =>
  isNothing(value) ? fallback : value;

export const mapping = z.preprocess(
  orNothing({}),
  z.record(z.string(), z.unknown(), 'must be a mapping'),
);

export class Settings {
  readonly outer = new Map<string, Setting>();
  readonly auth = new Map<string, Setting>();

  /** Each layer is a cloud's mapping. A later one replaces keys, within `auth` too, even by nothing. */
  constructor(layers: readonly Setting[]) {
    for (const layer of layers) this.#collect(layer, false);
  }

  #collect({ document, path, value: from }: Setting, inAuth: boolean): void {
    for (const [written, value] of Object.entries(document.parse(mapping, from, path))) {
      const spelt = written.replaceAll('-', '_');
      const setting = { document, path: [...path, written], value };
      const problem = problemWith(spelt, { inAuth }) ?? problemWithValue(spelt, value);
      if (problem) throw document.errorAt(setting.path, problem);

      if (spelt === 'auth') this.#collect(setting, true);
      else (inAuth ? this.auth : this.outer).set(canonicalKey(spelt), setting);
    }
  }
}

function problemWithValue(key: string, value: unknown): string | undefined {
  if (value === null || !isTextKey(key)) return undefined;
  const mayBeList = /(^region_name|interface|endpoint_type)$/.test(key);
  const values: unknown[] = mayBeList && Array.isArray(value) ? value : [value];
  if (!values.every((each) => typeof each === 'string')) {
    return `${key} must be text; put it in quotes`;
  }
  // What a Secret's bytes become if they are not UTF-8. A password sent so would lock the account.
  const isGarbled = values.some((each) => each.includes('\uFFFD'));
  return isGarbled ? `${key} is not UTF-8 text; save the file as UTF-8` : undefined;
}
