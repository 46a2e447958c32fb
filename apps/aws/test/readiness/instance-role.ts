import { createServer } from 'node:http';
import { serveOnLoopback } from '@bellwether/testkit';

const ROLES = '/latest/meta-data/iam/security-credentials/';

/** A metadata service on loopback with the account's keys. It first fails `failures` times. */
export async function startInstanceRole({ secretData }) {
  const role = { failures: 0 };
  const keys = JSON.stringify({
    AccessKeyId: secretData.AWS_ACCESS_KEY_ID,
    SecretAccessKey: secretData.AWS_SECRET_ACCESS_KEY,
    Token: '',
    Expiration: new Date(Date.now() + 3_600_000),
  });
  const { url, close } = await serveOnLoopback(
    createServer(({ url: path }, response) => {
      if (path === ROLES && role.failures-- > 0) response.statusCode = 503;
      response.end(path === `${ROLES}node` ? keys : 'node');
    }),
  );
  const env = { AWS_EC2_METADATA_DISABLED: 'false', AWS_EC2_METADATA_SERVICE_ENDPOINT: url };
  return Object.assign(role, { env, stop: close });
}
