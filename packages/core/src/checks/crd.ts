import * as z from 'zod';
import { qualifiedName } from '../kube/resource.ts';
import type { CheckKind } from '../provider/kind.ts';
import { checkStatusSchema } from '../status/check-status.ts';
import { kubernetesYaml } from '../util/yaml.ts';

const ready = (field: string) => `.status.conditions[?(@.type=="Ready")].${field}`;

/** The API server's dialect of JSON Schema, from the schema that also gives the TypeScript type. */
function openApi(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override({ jsonSchema }) {
      // A structural schema may not say this. The API server refuses or prunes unknown fields itself.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}

export function crdOf({ name, resource, spec }: CheckKind): object {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // With this label, `clusterctl move` takes the checks that a cluster's objects own.
    metadata: { name: qualifiedName(resource), labels: { 'clusterctl.cluster.x-k8s.io': '' } },
    spec: {
      group: resource.group,
      scope: 'Namespaced',
      names: {
        kind: name,
        listKind: `${name}List`,
        plural: resource.plural,
        singular: name.toLowerCase(),
        categories: ['bellwether'],
      },
      versions: [
        {
          name: resource.version,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            { name: 'Ready', type: 'string', jsonPath: ready('status') },
            { name: 'Reason', type: 'string', jsonPath: ready('reason') },
            { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
            { name: 'Message', type: 'string', jsonPath: ready('message'), priority: 1 },
          ],
          schema: {
            openAPIV3Schema: {
              type: 'object',
              description: `${name} tells whether the resources that it names are ready, and why not.`,
              required: ['spec'],
              properties: {
                apiVersion: { type: 'string' },
                kind: { type: 'string' },
                metadata: { type: 'object' },
                spec: openApi(spec),
                // So that `kubectl wait` and Flux never take a new check for healthy.
                status: { ...openApi(checkStatusSchema), default: { observedGeneration: -1 } },
              },
            },
          },
        },
      ],
    },
  };
}

export function crdYaml(kind: CheckKind): string {
  return `---\n${kubernetesYaml(crdOf(kind))}`;
}
