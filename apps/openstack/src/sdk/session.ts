import type { Call, RemoteClock } from '@bellwether/core/provider';
import type { Service } from '../services.ts';
import type { Request } from './http.ts';

/** A token and its catalog. */
export interface Session {
  /** Throws a NoEndpointError. */
  rootOf(service: Service): string;
  get<Body>(
    request: Pick<Request<Body>, 'service' | 'url' | 'headers' | 'expect' | 'signal'> &
      Pick<Reader, 'serviceClock'>,
  ): Promise<Body>;
}

/** What reading takes: a session, and a `call` that paces and times each request. */
export interface Reader {
  session: Session;
  call: Call;
  /** Is set by the `Date` header of each page. */
  serviceClock?: RemoteClock | undefined;
}
