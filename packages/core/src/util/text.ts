export const maxMessageLength = 1024;

/** Kubernetes keeps times to the second; anything finer would differ when read back. */
export function timestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function truncate(text: string, maxLength = maxMessageLength): string {
  if (text.length <= maxLength) return text;
  // Half a surrogate pair would come back from the API server as another character.
  return `${text.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** One line that is safe on a terminal: no control characters, direction overrides or lone surrogates. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\s]+/gu, ' ').trim();
}

/**
 * JSON and YAML may hold C1 controls, direction overrides and line separators raw, and a terminal
 * obeys them. Inside double quotes these escapes read back as the same text.
 */
export function escapeControls(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\x7f-\x9f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escape);
}

/** What a command prints for `-o json`. */
export function printableJson(value: unknown): string {
  return `${escapeControls(JSON.stringify(value, undefined, 2))}\n`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A cloud's word as part of a reason: `PENDING_CREATE` and `pending-create` give `PendingCreate`. */
export function camelCase(word: string | undefined): string {
  const parts = word?.match(/[A-Za-z0-9]+/g) ?? ['Unknown'];
  return parts
    .map((part) => capitalize(part === part.toUpperCase() ? part.toLowerCase() : part))
    .join('')
    .slice(0, 64);
}

/** Orders by code unit, so that the result does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A refused connection to a host with several addresses has a code and no message.
  return error.message || ('code' in error ? String(error.code) : error.name);
}
