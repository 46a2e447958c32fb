// A bundle gives an `import()` of a CommonJS package no named exports, so this module stands between.
export { SocksProxyAgent } from 'socks-proxy-agent';
