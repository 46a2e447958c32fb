/** The user can fix this. It is shown as one line with no stack trace, and the exit code is 2. */
export class UsageError extends Error {}
