// How a request to OpenStack fails. No message here holds a reply's body or a secret.
import {
  RefusedError as CloudRefusedError,
  type Refusal as CloudRefusal,
} from '@bellwether/core/provider';
import { nameOf, type Service } from './services.ts';

export interface Refusal extends CloudRefusal {
  service: Service | 'identity';
  /** The message in the error body, if that is one of OpenStack's own. */
  said?: string | undefined;
}

export class RefusedError extends CloudRefusedError<Refusal> {
  constructor(refusal: Refusal) {
    const { service, status, said } = refusal;
    const isLost = (status >= 300 && status < 400) || (status === 404 && said === undefined);
    const url = service === 'identity' ? 'auth_url' : 'its endpoint';
    super(
      `${nameOf(service)} answered ${status}${isLost ? `, so ${url} may be wrong` : ''}`,
      refusal,
    );
  }
}

export class NoEndpointError extends Error {
  constructor(
    readonly service: Service,
    message: string,
    /** The rest of the catalog is in order, so the region, interface and project are right. */
    readonly cloudLacksService = false,
  ) {
    super(message);
  }
}

export class NoServerTagsError extends Error {
  constructor(readonly said?: string) {
    super('this Nova has no server tags, which need microversion 2.26');
  }
}

/** We may not talk to that host. */
export class NotAllowedError extends Error {
  constructor(
    message: string,
    readonly advice: string,
  ) {
    super(message);
  }
}
