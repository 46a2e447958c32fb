// The `azapi` provider has one type of resource, whose attribute `type` is Resource Manager's.
import { parseJson, type TerraformState } from '@bellwether/core/provider';
import * as z from 'zod';

const NETWORK = 'microsoft.network/virtualnetworks';

/** As in `Microsoft.Network/virtualNetworks@2024-07-01`. */
const armType = z.string().transform((type) => type.replace(/@.*/s, ''));

const subnetNames = z
  .object({ properties: z.object({ subnets: z.array(z.object({ name: z.string() })) }) })
  .transform(({ properties }) => properties.subnets.map(({ name }) => name));

/** Version 1 of the provider keeps a body as JSON text. */
const body = subnetNames.or(z.string().transform((text) => parseJson(text, subnetNames) ?? []));

/** A raw state wraps the body with its type. */
const inlineSubnets = body.or(z.object({ value: body }).transform(({ value }) => value)).catch([]);

const resource = z.object({ type: armType, id: z.string() });

/** No other resource's body is asked for: a machine's holds its password. */
const network = resource.extend({
  type: armType.refine((type) => type.toLowerCase() === NETWORK),
  body: inlineSubnets.optional(),
});

/** Names the types that are not in `known`, and gives a way to the IDs of those that are. */
export function azapiResources(
  state: TerraformState,
  known: readonly string[],
  note: (text: string) => void,
) {
  const all = state.resources(['azapi_resource'], network.or(resource)).flatMap((found) => [
    found,
    ...(('body' in found && found.body) || []).map((name) => ({
      address: found.address,
      type: `${NETWORK}/subnets`,
      id: `${found.id}/subnets/${name}`,
    })),
  ]);
  const read = [NETWORK, ...known.map((type) => type.toLowerCase())];
  const others = new Set(
    all.map(({ type }) => type).filter((type) => !read.includes(type.toLowerCase())),
  );
  if (others.size > 0) {
    note(
      `Passing over types of azapi_resource that discover does not read: ${[...others].sort().join(', ')}.`,
    );
  }

  return <Id>(wanted: string, schema: z.ZodType<Id>) =>
    all
      .filter(({ type }) => type.toLowerCase() === wanted.toLowerCase())
      .flatMap(({ id: text, address }) => {
        const { data: id } = schema.safeParse(text);
        if (id === undefined) note(`Passing over ${address}: its id names no resource group.`);
        return id === undefined ? [] : [{ id, address }];
      });
}
