import * as z from 'zod';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { Agent as HttpAgent } from 'node:http';
export declare const checkStatusSchema: z.ZodObject<{
    observedGeneration: z.ZodOptional<z.ZodInt>;
    phase: z.ZodOptional<z.ZodEnum<{
        Failed: "Failed";
        Provisioning: "Provisioning";
        Provisioned: "Provisioned";
        Degraded: "Degraded";
    }>>;
    conditions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        type: z.ZodString;
        status: z.ZodEnum<{
            Unknown: "Unknown";
            True: "True";
            False: "False";
        }>;
        severity: z.ZodOptional<z.ZodEnum<{
            Error: "Error";
            Warning: "Warning";
            Info: "Info";
        }>>;
        reason: z.ZodString;
        message: z.ZodString;
        observedGeneration: z.ZodOptional<z.ZodInt>;
        lastTransitionTime: z.ZodString;
    }, z.core.$strip>>>;
    findings: z.ZodOptional<z.ZodArray<z.ZodObject<{
        type: z.ZodString;
        verdict: z.ZodEnum<{
            ready: "ready";
            pending: "pending";
            degraded: "degraded";
            unreachable: "unreachable";
            terminal: "terminal";
        }>;
        heldSince: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>>;
    failureReason: z.ZodOptional<z.ZodString>;
    failureMessage: z.ZodOptional<z.ZodString>;
    lastOperation: z.ZodOptional<z.ZodObject<{
        type: z.ZodEnum<{
            Create: "Create";
            Reconcile: "Reconcile";
            Delete: "Delete";
            Migrate: "Migrate";
            Restore: "Restore";
            LiveMigrate: "LiveMigrate";
        }>;
        state: z.ZodEnum<{
            Error: "Error";
            Processing: "Processing";
            Succeeded: "Succeeded";
            Failed: "Failed";
            Pending: "Pending";
            Aborted: "Aborted";
        }>;
        progress: z.ZodInt;
        description: z.ZodString;
        lastUpdateTime: z.ZodString;
    }, z.core.$strip>>;
    lastError: z.ZodOptional<z.ZodObject<{
        description: z.ZodString;
        codes: z.ZodOptional<z.ZodArray<z.ZodString>>;
        lastUpdateTime: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
}, z.core.$strip>;
export declare function isReady(status: CheckStatus | undefined): boolean;
export type CheckStatus = z.infer<typeof checkStatusSchema>;
export declare const conditionSchema: z.ZodObject<{
    type: z.ZodString;
    status: z.ZodEnum<{
        Unknown: "Unknown";
        True: "True";
        False: "False";
    }>;
    severity: z.ZodOptional<z.ZodEnum<{
        Error: "Error";
        Warning: "Warning";
        Info: "Info";
    }>>;
    reason: z.ZodString;
    message: z.ZodString;
    observedGeneration: z.ZodOptional<z.ZodInt>;
    lastTransitionTime: z.ZodString;
}, z.core.$strip>;
export type Condition = z.infer<typeof conditionSchema>;
export declare class CodedError extends Error {
    readonly codes: readonly ErrorCode[];
    constructor(message: string, codes: readonly ErrorCode[], options?: ErrorOptions);
}
export declare function codesInText(text: string, table?: ErrorCodeTable): ErrorCode[];
export declare const knownErrorCodes: ErrorCodeTable;
export type ErrorCode = 'ERR_INFRA_UNAUTHENTICATED' | 'ERR_INFRA_UNAUTHORIZED' | 'ERR_INFRA_QUOTA_EXCEEDED' | 'ERR_INFRA_RATE_LIMITS_EXCEEDED' | 'ERR_INFRA_DEPENDENCIES' | 'ERR_RETRYABLE_INFRA_DEPENDENCIES' | 'ERR_INFRA_RESOURCES_DEPLETED' | 'ERR_CONFIGURATION_PROBLEM' | 'ERR_RETRYABLE_CONFIGURATION_PROBLEM' | 'ERR_CLEANUP_CLUSTER_RESOURCES' | 'ERR_PROBLEMATIC_WEBHOOK';
export type ErrorCodeTable = readonly {
    code: ErrorCode;
    pattern: RegExp;
}[];
export declare const changing: (reason: string, message: string, details?: Details) => Finding;
export declare const degraded: (reason: string, message: string, details?: Details) => Finding;
export declare class FindingError extends Error {
    readonly finding: Finding;
    constructor(finding: Finding);
}
export declare const invalidCredentials: (message: string, details?: Details) => Finding;
export declare const misconfigured: (reason: string, message: string, details?: Details) => Finding;
export declare const pending: (reason: string, message: string, details?: Details) => Finding;
export declare const ready: (message: string) => Finding;
export declare function terminal(reason: string, code: ErrorCode, message: string, details?: Omit<Details, 'codes'>): Finding;
export declare function throttled(retryAfterMs?: number): Finding;
export declare const unauthenticated: (message: string, details?: Details) => Finding;
export declare const unauthorized: (message: string, details?: Details) => Finding;
export declare function unreachable(message: string, retryAfterMs?: number): Finding;
export interface Details {
    said?: string | undefined;
    advice?: string | undefined;
    codes?: readonly ErrorCode[] | undefined;
}
export type Finding = (Statement & {
    outcome: 'ready' | 'pending' | 'changing' | 'degraded';
}) | (Statement & {
    outcome: 'unreachable';
    retryAfterMs?: number | undefined;
}) | (Statement & {
    outcome: 'terminal';
    codes: readonly [ErrorCode, ...ErrorCode[]];
});
export type Outcome = Finding['outcome'];
export declare function phrase(finding: Finding, secrets?: readonly string[]): Finding;
export declare function camelCase(word: string | undefined): string;
export declare function messageOf(error: unknown): string;
export declare function oneLine(text: string): string;
export declare function timestamp(epochMs: number): string;
export declare function drawTree(branches: readonly Branch[], { color, columns }: TreeStyle): string;
export declare const styleFor: (stream: NodeJS.WriteStream) => TreeStyle;
export declare function wantsColor(stream: NodeJS.WriteStream, env?: NodeJS.ProcessEnv): boolean;
export interface Branch extends Row {
    children: readonly Row[];
}
export interface Row {
    tone: Tone;
    label: string;
    cells: readonly string[];
    message?: string | undefined;
}
export declare class ApiError extends Error {
    readonly status: number;
    constructor(status: number, said: string);
    static fromBody(status: number, body: string): ApiError;
}
export declare class KubeClient {
    readonly server: string;
    readonly namespace: string;
    private constructor();
    static connect(kubeconfig?: string, clock?: Clock): Promise<KubeClient>;
    withOwnSockets(): KubeClient;
    get(path: string, options?: RequestOptions): Promise<unknown>;
    getIfPresent(path: string, options?: RequestOptions): Promise<unknown>;
    create(path: string, body: object, options?: RequestOptions): Promise<unknown>;
    patch(path: string, type: keyof typeof patchTypes, body: object, options?: RequestOptions): Promise<unknown>;
    delete(path: string, body: object, options?: RequestOptions): Promise<unknown>;
    stream(path: string, options: RequestOptions, onItem: (item: unknown) => void): Promise<void>;
}
export declare function listAll<T>(client: KubeClient, selection: Selection, schema: z.ZodType<T>, signal: AbortSignal): Promise<T[]>;
export declare function apiVersionOf({ group, version }: Resource): string;
export declare const coreResource: (plural: string) => Resource;
export declare function keyOf({ namespace, name }: ObjectRef): string;
export declare const metadataSchema: z.ZodObject<{
    name: z.ZodString;
    namespace: z.ZodOptional<z.ZodString>;
    uid: z.ZodString;
    resourceVersion: z.ZodString;
    generation: z.ZodOptional<z.ZodInt>;
    creationTimestamp: z.ZodOptional<z.ZodString>;
    deletionTimestamp: z.ZodOptional<z.ZodString>;
}, z.core.$strip>;
export declare function pathOf(resource: Resource, { namespace, name }?: Partial<ObjectRef>, subresource?: string): string;
export declare function qualifiedName({ group, plural }: Resource): string;
export declare function refOf(key: string): ObjectRef;
export interface KubeObject {
    metadata: ObjectRef & {
        resourceVersion: string;
    };
}
export interface ObjectRef {
    namespace?: string | undefined;
    name: string;
}
export interface Resource {
    group: string;
    version: string;
    plural: string;
}
export declare class WatchCache<T extends KubeObject> {
    readonly synced: Promise<void>;
    constructor(client: KubeClient, options: WatchOptions<T>);
    get isSynced(): boolean;
    readable(): Promise<void>;
    get(key: string): T | undefined;
    entries(): IterableIterator<[string, T]>;
    onChange(signal: AbortSignal, listener: Listener<T>): void;
    refresh(object: T): void;
    run({ clock, log, signal }: Context): Promise<void>;
}
export declare function parseRetryAfter(header: string | null | undefined, now: number): number | undefined;
export interface Backoff {
    baseMs: number;
    maxMs: number;
}
export declare function sleep(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void>;
export declare const systemClock: Clock;
export interface Clock {
    now(): number;
    elapsed(): number;
    after(delayMs: number, action: () => void): () => void;
}
export declare function duration(atLeast?: string): z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
export declare function choice<const Values extends readonly [string, ...string[]]>(...values: Values): z.ZodEnum<{ [k_1 in Values[number]]: k_1; } extends infer T ? { [k in keyof T]: T[k]; } : never>;
export declare const commaList: z.ZodPipe<z.ZodString, z.ZodTransform<string[], string>>;
export declare const httpUrl: z.ZodURL;
export declare function switchFlag(help: string): Flag<boolean>;
export interface Flag<Value = unknown> {
    help: string;
    value?: string;
    short?: string;
    default?: string;
    schema: z.ZodType<Value>;
}
export type Flags = Record<string, Flag>;
export type FlagValues<F extends Flags> = {
    [Name in keyof F]: z.output<F[Name]['schema']>;
};
export declare class Metrics {
    readonly registry: Registry<"text/plain; version=0.0.4; charset=utf-8">;
    readonly passes: Counter<"controller" | "result">;
    constructor();
    watchQueue(controller: string, queue: {
        depth: number;
    }): void;
    counter<Label extends string>(name: string, help: string, labels: Label[]): Counter<Label>;
    gauge<Label extends string>(name: string, help: string, labels: Label[]): Gauge<Label>;
    histogram<Label extends string>(name: string, help: string, labels: Label[], buckets: number[]): Histogram<Label>;
    sampled<Label extends string>(name: string, help: string, labels: Label[], read: () => Iterable<Sample<Label>>): void;
}
export declare function agentFor(url: string): HttpAgent;
export declare const kubeconfigFlags: {
    kubeconfig: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
};
export declare const namespaceName: z.ZodString;
export declare class TimeoutError extends Error {
    constructor(timeoutMs: number);
}
export declare function withTimeout<T>({ clock, timeoutMs, signal }: {
    clock: Clock;
    timeoutMs: number;
    signal?: AbortSignal;
}, work: (signal: AbortSignal) => Promise<T>): Promise<T>;
export declare class CloudAccess<Credentials, Session> {
    constructor(cloud: Cloud<Credentials, Session>, flags: FlagValues<typeof cloudFlags>, metrics: Metrics, context: Context);
    open(credentials: Credentials, needs: Freshness<Session>, signal: AbortSignal): Promise<Opened<Session>>;
    callsTo(account: string, { signal, urgent }: {
        signal: AbortSignal;
        urgent: boolean;
    }): Call;
    togetherIn<Spec>({ opened, account, spec }: {
        opened: Opened<Session>;
        account: string;
        spec: Spec;
    }, { signal, urgent, freshSince }: {
        signal: AbortSignal;
        urgent: boolean;
        freshSince: number;
    }): Look<Spec, Session>['together'];
    secretsOf(credentials: Credentials, opened?: Opened<Session>): string[];
    explain(error: unknown, secrets: readonly string[], log?: import("pino").Logger): Finding;
}
export declare const cloudFlags: {
    cloudQps: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodCoercedNumber<unknown>;
    };
    cloudTimeout: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
};
export declare function celRule(rule: string, message: string): {
    'x-kubernetes-validations': {
        rule: string;
        message: string;
    }[];
};
export declare function commonSpecFields(identities?: Identities): {
    credentialsRef: z.ZodOptional<z.ZodType<CredentialsRef, unknown, z.core.$ZodTypeInternals<CredentialsRef, unknown>>>;
    interval: z.ZodDefault<z.ZodString>;
    suspend: z.ZodOptional<z.ZodBoolean>;
};
export declare function defineCheckKind<Spec extends CheckSpec>(definition: {
    cloud: string;
    spec: z.ZodType<Spec>;
    conditions: Record<SectionOf<Spec>, string>;
}): CheckKind<Spec>;
export declare function idList(id: z.ZodString): z.ZodArray<z.ZodString>;
export declare const objectName: z.ZodString;
export interface CheckKind<Spec extends CheckSpec = CheckSpec> {
    name: string;
    resource: Resource;
    command: string;
    spec: z.ZodType<Spec>;
    conditions: Readonly<Record<string, string>>;
}
export interface CheckSpec {
    credentialsRef?: CredentialsRef | undefined;
    interval: string;
    suspend?: boolean | undefined;
}
export interface CredentialsRef {
    kind?: string | undefined;
    name: string;
    namespace?: string | undefined;
}
export type SectionOf<Spec> = Exclude<{
    [K in keyof Spec]-?: NonNullable<Spec[K]> extends object ? K : never;
}[keyof Spec], keyof CheckSpec>;
export declare function readText(file: string): Promise<string>;
export declare class Sessions<Credentials, Session> {
    constructor(signIn: (credentials: Credentials) => Promise<SignedIn<Session>>, clock: Clock, loginOf?: ((credentials: Credentials) => unknown) | undefined);
    open(credentials: Credentials, needs?: Freshness<Session>): Promise<Opened<Session>>;
    sweep(): void;
}
export interface Opened<Session> extends SignedIn<Session> {
    openedAt: number;
}
export declare function checkBranch(kindName: string, { metadata, status }: Verdict, extra?: (condition: Condition | undefined) => string[]): Branch;
export declare function tally(verdicts: readonly Verdict[]): string;
export declare function undoChange(node: Node): NodeChange | undefined;
export declare function ownConditions({ status: { conditions } }: Node): NodeCondition[];
export declare const nodes: Resource;
export declare const nodeSchema: z.ZodPipe<z.ZodObject<{
    metadata: z.ZodObject<{
        name: z.ZodString;
        namespace: z.ZodOptional<z.ZodString>;
        uid: z.ZodString;
        resourceVersion: z.ZodString;
        generation: z.ZodOptional<z.ZodInt>;
        creationTimestamp: z.ZodOptional<z.ZodString>;
        deletionTimestamp: z.ZodOptional<z.ZodString>;
        labels: z.ZodDefault<z.ZodObject<{
            "node.kubernetes.io/exclude-from-external-load-balancers": z.ZodOptional<z.ZodString>;
        }, z.core.$strip>>;
        annotations: z.ZodDefault<z.ZodObject<{
            "bellwether.dev/cordoned-for": z.ZodOptional<z.ZodString>;
        }, z.core.$strip>>;
        managedFields: z.ZodDefault<z.ZodArray<z.ZodObject<{
            manager: z.ZodOptional<z.ZodString>;
            fieldsV1: z.ZodDefault<z.ZodObject<{
                'f:spec': z.ZodOptional<z.ZodObject<{
                    'f:unschedulable': z.ZodOptional<z.ZodObject<{}, z.core.$strip>>;
                }, z.core.$strip>>;
                'f:metadata': z.ZodOptional<z.ZodObject<{
                    'f:labels': z.ZodOptional<z.ZodObject<{
                        "f:node.kubernetes.io/exclude-from-external-load-balancers": z.ZodOptional<z.ZodObject<{}, z.core.$strip>>;
                    }, z.core.$strip>>;
                }, z.core.$strip>>;
            }, z.core.$strip>>;
        }, z.core.$strip>>>;
    }, z.core.$strip>;
    spec: z.ZodDefault<z.ZodObject<{
        providerID: z.ZodOptional<z.ZodString>;
        unschedulable: z.ZodOptional<z.ZodBoolean>;
    }, z.core.$strip>>;
    status: z.ZodPrefault<z.ZodObject<{
        conditions: z.ZodDefault<z.ZodArray<z.ZodObject<{
            type: z.ZodString;
            status: z.ZodString;
            reason: z.ZodOptional<z.ZodString>;
            message: z.ZodOptional<z.ZodString>;
            lastTransitionTime: z.ZodOptional<z.ZodNullable<z.ZodString>>;
        }, z.core.$strip>>>;
    }, z.core.$strip>>;
}, z.core.$strip>, z.ZodTransform<{
    metadata: {
        name: string;
        uid: string;
        resourceVersion: string;
        namespace?: string | undefined;
        generation?: number | undefined;
        creationTimestamp?: string | undefined;
        deletionTimestamp?: string | undefined;
    };
    status: {
        conditions: {
            type: string;
            status: string;
            reason?: string | undefined;
            message?: string | undefined;
            lastTransitionTime?: string | null | undefined;
        }[];
    };
    providerID: string | undefined;
    hasManagers: boolean;
    cordon: Holder;
    exclusion: Holder;
    cordonedFor: string[];
}, {
    metadata: {
        name: string;
        uid: string;
        resourceVersion: string;
        labels: {
            "node.kubernetes.io/exclude-from-external-load-balancers"?: string | undefined;
        };
        annotations: {
            "bellwether.dev/cordoned-for"?: string | undefined;
        };
        managedFields: {
            fieldsV1: {
                'f:spec'?: {
                    'f:unschedulable'?: Record<string, never> | undefined;
                } | undefined;
                'f:metadata'?: {
                    'f:labels'?: {
                        "f:node.kubernetes.io/exclude-from-external-load-balancers"?: Record<string, never> | undefined;
                    } | undefined;
                } | undefined;
            };
            manager?: string | undefined;
        }[];
        namespace?: string | undefined;
        generation?: number | undefined;
        creationTimestamp?: string | undefined;
        deletionTimestamp?: string | undefined;
    };
    spec: {
        providerID?: string | undefined;
        unschedulable?: boolean | undefined;
    };
    status: {
        conditions: {
            type: string;
            status: string;
            reason?: string | undefined;
            message?: string | undefined;
            lastTransitionTime?: string | null | undefined;
        }[];
    };
}>>;
export type Node = z.infer<typeof nodeSchema>;
export declare function listSome(names: readonly string[]): string;
export declare function overMany(plural: string, byName: ReadonlyMap<string, Finding>): Finding;
export declare function withProcessing<S extends OperationStatus>(status: S, report: OperationReport & {
    progress?: number;
}): S;
export declare function withError<S extends OperationStatus>(status: S, report: OperationReport & {
    generation: number;
    codes: readonly string[];
}): S;
export declare function withSuccess<S extends OperationStatus>(status: S, report: OperationReport & {
    generation: number;
}): S;
export declare const lastOperationSchema: z.ZodObject<{
    type: z.ZodEnum<{
        Create: "Create";
        Reconcile: "Reconcile";
        Delete: "Delete";
        Migrate: "Migrate";
        Restore: "Restore";
        LiveMigrate: "LiveMigrate";
    }>;
    state: z.ZodEnum<{
        Error: "Error";
        Processing: "Processing";
        Succeeded: "Succeeded";
        Failed: "Failed";
        Pending: "Pending";
        Aborted: "Aborted";
    }>;
    progress: z.ZodInt;
    description: z.ZodString;
    lastUpdateTime: z.ZodString;
}, z.core.$strip>;
export declare const lastErrorSchema: z.ZodObject<{
    description: z.ZodString;
    codes: z.ZodOptional<z.ZodArray<z.ZodString>>;
    lastUpdateTime: z.ZodOptional<z.ZodString>;
}, z.core.$strip>;
export type LastOperation = z.infer<typeof lastOperationSchema>;
export type LastError = z.infer<typeof lastErrorSchema>;
export type OperationType = LastOperation['type'];
export interface OperationStatus {
    lastOperation?: LastOperation | undefined;
    lastError?: LastError | undefined;
    observedGeneration?: number | undefined;
}
export interface OperationReport {
    type: OperationType;
    description: string;
    now: number;
}
export interface OperatedObject {
    metadata: ObjectRef & {
        uid?: string;
        generation?: number;
    };
}
export type UpdatedObject = z.infer<typeof objectSchema>;
export interface StatusUpdaterOptions {
    client: KubeClient;
    resource: Resource;
    log: Logger;
    errorCodes?: ErrorCodeTable;
    clock?: Clock;
    signal?: AbortSignal;
}
export declare class StatusUpdater {
    constructor(options: StatusUpdaterOptions);
    processing(object: OperatedObject, type: OperationType, description: string): Promise<{
        [x: string]: unknown;
        metadata: {
            [x: string]: unknown;
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status?: {
            [x: string]: unknown;
            lastOperation?: {
                type: "Create" | "Reconcile" | "Delete" | "Migrate" | "Restore" | "LiveMigrate";
                state: "Error" | "Processing" | "Succeeded" | "Failed" | "Pending" | "Aborted";
                progress: number;
                description: string;
                lastUpdateTime: string;
            } | undefined;
            lastError?: {
                [x: string]: unknown;
                description: string;
                codes?: string[] | undefined;
                lastUpdateTime?: string | undefined;
            } | undefined;
            observedGeneration?: number | undefined;
        } | undefined;
    }>;
    error(object: OperatedObject, cause: unknown, type: OperationType, description: string): Promise<{
        [x: string]: unknown;
        metadata: {
            [x: string]: unknown;
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status?: {
            [x: string]: unknown;
            lastOperation?: {
                type: "Create" | "Reconcile" | "Delete" | "Migrate" | "Restore" | "LiveMigrate";
                state: "Error" | "Processing" | "Succeeded" | "Failed" | "Pending" | "Aborted";
                progress: number;
                description: string;
                lastUpdateTime: string;
            } | undefined;
            lastError?: {
                [x: string]: unknown;
                description: string;
                codes?: string[] | undefined;
                lastUpdateTime?: string | undefined;
            } | undefined;
            observedGeneration?: number | undefined;
        } | undefined;
    }>;
    success(object: OperatedObject, type: OperationType, description: string): Promise<{
        [x: string]: unknown;
        metadata: {
            [x: string]: unknown;
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status?: {
            [x: string]: unknown;
            lastOperation?: {
                type: "Create" | "Reconcile" | "Delete" | "Migrate" | "Restore" | "LiveMigrate";
                state: "Error" | "Processing" | "Succeeded" | "Failed" | "Pending" | "Aborted";
                progress: number;
                description: string;
                lastUpdateTime: string;
            } | undefined;
            lastError?: {
                [x: string]: unknown;
                description: string;
                codes?: string[] | undefined;
                lastUpdateTime?: string | undefined;
            } | undefined;
            observedGeneration?: number | undefined;
        } | undefined;
    }>;
}
export declare function capped(chunks: AsyncIterable<Uint8Array>, maxMiB: number): AsyncIterable<Uint8Array>;
export declare class TooLargeError extends Error {
    constructor(maxMiB: number);
}
export declare function defineCommand<F extends Flags>(command: Command<F>): Command;
export declare function runCommandLine(program: Program): Promise<never>;
export interface Context {
    clock: Clock;
    log: Logger;
    signal: AbortSignal;
}
export interface Command<F extends Flags = Flags> {
    name: string;
    summary: string;
    flags: F;
    run(flags: FlagValues<F>, context: Context): Promise<number>;
}
export interface Program {
    name: string;
    version: string;
    summary: string;
    commands: readonly Command[];
}
export type Result = {
    next: 'done';
} | {
    next: 'again';
} | {
    next: 'after';
    delayMs: number;
};
export interface Pass {
    log: Logger;
    signal: AbortSignal;
    urgent: boolean;
}
export interface ControllerOptions {
    name: string;
    reconcile(key: string, pass: Pass): Promise<Result>;
    timeoutMs: number;
    backoff: Backoff;
    workersPerLane: number;
    laneOf?(key: string): string;
    metrics: Metrics;
}
export declare class Controller {
    constructor(options: ControllerOptions, context: Context);
    enqueue(key: string, request?: Request): void;
    interrupt(key: string): void;
    stopped(): Promise<void>;
}
export declare function createLogger(level: string): Promise<Logger>;
export type Logger = import('pino').Logger;
export declare class UsageError extends Error {
}
export declare function checkCommands<Spec extends CheckSpec, Credentials, Session, F extends Flags, ControllerOnly extends Flags>(cloud: {
    kind: CheckKind<Spec>;
    flags: F;
    loadProvider(flags: FlagValues<F>): Promise<Provider<Spec, Credentials, Session>>;
    clusterApi?: {
        flags: ControllerOnly;
        load(flags: FlagValues<typeof controllerFlags & F & ControllerOnly>): Promise<ClusterApi<Spec, Credentials>>;
    };
}): Command[];
export declare function absent(resource: string, message: string, look: {
    hasBeenReady: boolean;
}): Finding;
export declare function optionalSecretLine(secret: SecretData, key: string): string | undefined;
export declare function secretLine(secret: SecretData, key: string): string;
export type Call = <T>(operation: string, request: (signal: AbortSignal) => Promise<T>) => Promise<T>;
export interface Reach<Spec, Session> {
    spec: Spec;
    session: Session;
    call: Call;
}
export interface Batch<Spec, Session, Value> {
    maxIds: number;
    fetch(ids: readonly string[], reach: Reach<Spec, Session>): Promise<ReadonlyMap<string, Value>>;
}
export interface Look<Spec, Session> extends Reach<Spec, Session> {
    together: <Value>(batch: Batch<Spec, Session, Value>, ids: readonly string[]) => Promise<ReadonlyMap<string, Value>>;
    hasBeenReady: boolean;
    ageMs: number;
}
export interface Probe<Section, Spec, Session> {
    subject(section: Section): string;
    run(section: Section, look: Look<Spec, Session>): Promise<Finding>;
}
export type Probes<Spec, Session> = {
    [K in SectionOf<Spec>]: Probe<NonNullable<Spec[K]>, Spec, Session>;
};
export interface SignedIn<Session> {
    session: Session;
    expiresAt?: number | undefined;
    secrets?: readonly string[];
}
export type SecretData = Readonly<Record<string, string>>;
export interface Provider<Spec extends CheckSpec, Credentials, Session> {
    readCredentials(secret: SecretData, spec: Spec): Credentials;
    ambientCredentials(spec: Spec): Credentials | Promise<Credentials>;
    secretsIn(credentials: Credentials): readonly string[];
    loginOf?: (credentials: Credentials) => unknown;
    account(credentials: Credentials, spec: Spec): string;
    signIn(credentials: Credentials, context: {
        signal: AbortSignal;
        clock: Clock;
    }): Promise<SignedIn<Session>>;
    probes: Probes<Spec, Session>;
    classify(error: unknown): Finding | undefined;
}
export declare function readYaml(source: string, text: string, { allText }?: {
    allText?: boolean | undefined;
}): YamlDocument[];
export declare class YamlError extends Error {
}
export interface YamlDocument {
    value: unknown;
    parse<T>(schema: z.ZodType<T>, value: unknown, path?: readonly PropertyKey[]): T;
    errorAt(path: readonly PropertyKey[], problem: string): YamlError;
}
export declare function fieldsOf<T>(object: InfraObject, schema: z.ZodType<T>, whose?: string): T;
export interface UpstreamKind {
    kind: string;
    versions: readonly string[];
}
export interface InfraObject {
    metadata: {
        name: string;
        namespace: string;
        annotations: Readonly<Record<string, string>>;
    };
    spec?: unknown;
    status?: unknown;
}
export interface BindingSubject {
    object: InfraObject;
    infraCluster: InfraObject;
    clusterName: string;
}
export interface Binding<Spec extends CheckSpec> extends UpstreamKind {
    poolOf?: string;
    whyNotOwned?: string | undefined;
    namesItselfInReady?: boolean;
    bind(subject: BindingSubject): Omit<Spec, 'interval' | 'suspend'>;
}
export declare class CannotBind extends Error {
}
export declare const optionalText: z.ZodOptional<z.ZodPipe<z.ZodString, z.ZodTransform<string | undefined, string>>>;
export declare const isExternallyManaged: ({ metadata }: InfraObject) => boolean;
export interface IdentityKind<Spec> extends UpstreamKind {
    scope: 'Cluster' | 'Namespaced';
    emptySelectorAllowsAll: boolean;
    spec: z.ZodType<Spec>;
}
export interface IdentityReader {
    identity<Spec>(kind: IdentityKind<Spec>, ref: ObjectRef): Promise<Spec>;
    secret(ref: {
        namespace: string;
        name: string;
    }): Promise<SecretData>;
}
export interface ClusterApi<Spec extends CheckSpec, Credentials> {
    bindings: readonly Binding<Spec>[];
    credentialsFrom?(ref: {
        kind: string;
        namespace: string;
        name: string;
    }, spec: Spec, reader: IdentityReader): Promise<Credentials>;
}
export declare function nodeAgentCommand<F extends Flags>(cloud: {
    defaults: {
        metadataUrl: string;
        pollInterval: string;
    };
    flags: F;
    loadSources(flags: NodeAgentFlags & FlagValues<F>, context: Context): Promise<NoticeSource[]>;
}): Command;
export declare function fleetAgentCommand<F extends Flags>(cloud: {
    defaults: {
        pollInterval: string;
    };
    flags: F;
    loadSource(flags: FleetAgentFlags & FlagValues<F>, context: FleetContext): Promise<FleetSource>;
}): Command;
export type NodeAgentFlags = FlagValues<ReturnType<typeof nodeAgentFlags>>;
export type FleetAgentFlags = FlagValues<ReturnType<typeof fleetAgentFlags>>;
export type FleetContext = Context & {
    metrics: Metrics;
};
export interface MetadataRequest {
    method?: 'GET' | 'PUT' | 'POST';
    path: string;
    headers?: Record<string, string>;
    body?: string;
    signal: AbortSignal;
}
export interface MetadataReply {
    status: number;
    body: string;
}
export declare class MetadataService {
    constructor(url: string);
    request({ method, path, headers, body, signal }: MetadataRequest): Promise<MetadataReply>;
}
export type NoticeKind = 'termination' | 'maintenance' | 'rebalance';
export interface Notice {
    kind: NoticeKind;
    id: string;
    type: string;
    description: string;
    deadline?: number | undefined;
    underWay?: boolean;
    harmless?: boolean;
    acknowledgeable?: boolean;
}
export interface Source {
    name: string;
    kinds: readonly NoticeKind[];
    intervalMs: number;
    timeoutMs: number;
    acknowledge?(notice: Notice, signal: AbortSignal): Promise<void>;
}
export interface NoticeSource extends Source {
    poll(signal: AbortSignal): Promise<Notice[]>;
    specimen?(): Notice[];
}
export type FleetAnswer = ReadonlyMap<string, readonly Notice[]>;
export interface FleetSource extends Source {
    machineOf(providerID: string): string | undefined;
    adviceIfUnseen: string;
    scope: string | undefined;
    poll(machines: ReadonlySet<string>, signal: AbortSignal, tellLater: (more: FleetAnswer) => void): Promise<FleetAnswer>;
}
export declare function parseJson<T>(body: string, schema: z.ZodType<T>): T | undefined;
export declare function noticesIn(events: readonly unknown[], read: (event: unknown) => Notice[] | undefined): Notice[];
export declare const eventDate: z.ZodUnion<[z.ZodPipe<z.ZodPipe<z.ZodPipe<z.ZodString, z.ZodTransform<string, string>>, z.ZodTransform<number, string>>, z.ZodNumber>, z.ZodPipe<z.ZodISODateTime, z.ZodTransform<number, string>>]>;
export declare class PartialAnswer extends Error {
    readonly notices: readonly Notice[];
    constructor(message: string, notices: readonly Notice[]);
}
interface Statement extends Details {
    reason: string;
    message: string;
}
interface TreeStyle {
    color: boolean;
    columns?: number | undefined;
}
type Tone = 'good' | 'waiting' | 'bad' | 'unknown';
interface RequestOptions {
    query?: Record<string, string | undefined>;
    accept?: string | undefined;
    signal?: AbortSignal;
    timeoutMs?: number;
}
declare const patchTypes: {
    json: string;
    merge: string;
    strategic: string;
};
interface Selection {
    resource: Resource;
    namespace?: string | undefined;
    labelSelector?: string | undefined;
    fieldSelector?: string | undefined;
    metadataOnly?: boolean;
    pageSize?: number;
}
interface WatchOptions<T> extends Selection {
    schema: z.ZodType<T>;
    watchSeconds?: number;
    onStartFailure?: (error: unknown) => boolean;
}
type Listener<T> = (key: string, change: {
    before?: T;
    after?: T;
}) => void;
type Sample<Label extends string> = [labels: Record<Label, string>, value: number];
type Cloud<Credentials, Session> = Pick<Provider<CheckSpec, Credentials, Session>, 'signIn' | 'secretsIn' | 'loginOf' | 'classify'>;
interface Freshness<Session> {
    openedSince?: number | undefined;
    refused?: Opened<Session>;
    touchedAt?: number | undefined;
}
interface Identities {
    kinds?: readonly string[];
    namespaced?: boolean;
}
interface Verdict {
    metadata: ObjectRef;
    spec?: unknown;
    status?: CheckStatus | undefined;
}
interface NodeChange {
    patch: object;
    steps: [step: keyof typeof showsStep, message: string][];
}
type NodeCondition = z.infer<typeof nodeConditionSchema>;
type Holder = 'nobody' | 'bellwether' | 'another';
declare const objectSchema: z.ZodObject<{
    metadata: z.ZodObject<{
        name: z.ZodString;
        namespace: z.ZodOptional<z.ZodString>;
        uid: z.ZodString;
        resourceVersion: z.ZodString;
        generation: z.ZodOptional<z.ZodInt>;
        creationTimestamp: z.ZodOptional<z.ZodString>;
        deletionTimestamp: z.ZodOptional<z.ZodString>;
    }, z.core.$loose>;
    status: z.ZodOptional<z.ZodObject<{
        lastOperation: z.ZodCatch<z.ZodOptional<z.ZodObject<{
            type: z.ZodEnum<{
                Create: "Create";
                Reconcile: "Reconcile";
                Delete: "Delete";
                Migrate: "Migrate";
                Restore: "Restore";
                LiveMigrate: "LiveMigrate";
            }>;
            state: z.ZodEnum<{
                Error: "Error";
                Processing: "Processing";
                Succeeded: "Succeeded";
                Failed: "Failed";
                Pending: "Pending";
                Aborted: "Aborted";
            }>;
            progress: z.ZodInt;
            description: z.ZodString;
            lastUpdateTime: z.ZodString;
        }, z.core.$strip>>>;
        lastError: z.ZodCatch<z.ZodOptional<z.ZodObject<{
            description: z.ZodString;
            codes: z.ZodOptional<z.ZodArray<z.ZodString>>;
            lastUpdateTime: z.ZodOptional<z.ZodString>;
        }, z.core.$loose>>>;
        observedGeneration: z.ZodOptional<z.ZodInt>;
    }, z.core.$loose>>;
}, z.core.$loose>;
interface Request {
    delayMs?: number;
    urgent?: boolean;
}
declare const controllerFlags: {
    cloudQps: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodCoercedNumber<unknown>;
    };
    cloudTimeout: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    namespace: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    selector: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    grace: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    ambientNamespaces: {
        help: string;
        value: string;
        schema: z.ZodDefault<z.ZodPipe<z.ZodPipe<z.ZodString, z.ZodTransform<string[], string>>, z.ZodArray<z.ZodString>>>;
    };
    clusterApi: Flag<boolean>;
    recoverClusters: Flag<boolean>;
    leaderElect: Flag<boolean>;
    leaderElectNamespace: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    listen: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodPipe<z.ZodString, z.ZodTransform<{
            host: string | undefined;
            port: number;
        }, string>>>;
    };
    kubeconfig: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
};
declare function nodeAgentFlags(defaults: {
    metadataUrl: string;
    pollInterval: string;
}): {
    action: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    onMaintenance: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    onRebalance: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    maintenanceLead: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    drainDelay: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    deleteAtDeadline: Flag<boolean>;
    ownPod: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    dryRun: Flag<boolean>;
    pollInterval: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    listen: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodPipe<z.ZodString, z.ZodTransform<{
            host: string | undefined;
            port: number;
        }, string>>>;
    };
    kubeconfig: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    nodeName: {
        help: string;
        value: string;
        schema: z.ZodString;
    };
    metadataUrl: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodURL;
    };
};
declare const fleetAgentFlags: (defaults: {
    pollInterval: string;
}) => {
    leaderElect: Flag<boolean>;
    leaderElectNamespace: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    action: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    onMaintenance: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    onRebalance: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodEnum<{
            drain: "drain";
            mark: "mark";
            cordon: "cordon";
        }>;
    };
    maintenanceLead: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    drainDelay: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    deleteAtDeadline: Flag<boolean>;
    ownPod: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
    dryRun: Flag<boolean>;
    pollInterval: {
        help: string;
        value: string;
        default: string;
        schema: z.ZodPipe<z.ZodString, z.ZodTransform<number, string>>;
    };
    listen: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodPipe<z.ZodString, z.ZodTransform<{
            host: string | undefined;
            port: number;
        }, string>>>;
    };
    kubeconfig: {
        help: string;
        value: string;
        schema: z.ZodOptional<z.ZodString>;
    };
};
declare const showsStep: {
    Cordoned: ({ cordon }: {
        metadata: {
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status: {
            conditions: {
                type: string;
                status: string;
                reason?: string | undefined;
                message?: string | undefined;
                lastTransitionTime?: string | null | undefined;
            }[];
        };
        providerID: string | undefined;
        hasManagers: boolean;
        cordon: Holder;
        exclusion: Holder;
        cordonedFor: string[];
    }) => boolean;
    Uncordoned: ({ cordon }: {
        metadata: {
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status: {
            conditions: {
                type: string;
                status: string;
                reason?: string | undefined;
                message?: string | undefined;
                lastTransitionTime?: string | null | undefined;
            }[];
        };
        providerID: string | undefined;
        hasManagers: boolean;
        cordon: Holder;
        exclusion: Holder;
        cordonedFor: string[];
    }) => boolean;
    ExcludedFromLoadBalancers: ({ exclusion }: {
        metadata: {
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status: {
            conditions: {
                type: string;
                status: string;
                reason?: string | undefined;
                message?: string | undefined;
                lastTransitionTime?: string | null | undefined;
            }[];
        };
        providerID: string | undefined;
        hasManagers: boolean;
        cordon: Holder;
        exclusion: Holder;
        cordonedFor: string[];
    }) => boolean;
    ReturnedToLoadBalancers: ({ exclusion }: {
        metadata: {
            name: string;
            uid: string;
            resourceVersion: string;
            namespace?: string | undefined;
            generation?: number | undefined;
            creationTimestamp?: string | undefined;
            deletionTimestamp?: string | undefined;
        };
        status: {
            conditions: {
                type: string;
                status: string;
                reason?: string | undefined;
                message?: string | undefined;
                lastTransitionTime?: string | null | undefined;
            }[];
        };
        providerID: string | undefined;
        hasManagers: boolean;
        cordon: Holder;
        exclusion: Holder;
        cordonedFor: string[];
    }) => boolean;
};
declare const nodeConditionSchema: z.ZodObject<{
    type: z.ZodString;
    status: z.ZodString;
    reason: z.ZodOptional<z.ZodString>;
    message: z.ZodOptional<z.ZodString>;
    lastTransitionTime: z.ZodOptional<z.ZodNullable<z.ZodString>>;
}, z.core.$strip>;
export {};