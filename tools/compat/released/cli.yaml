commands:
  .:
    --version: { short: -V, switch: true }
    --help: { short: -h, switch: true }
  status:
    --all-namespaces: { short: -A, switch: true, env: BELLWETHER_ALL_NAMESPACES }
    --namespace: { short: -n, env: BELLWETHER_NAMESPACE }
    --output: { short: -o, env: BELLWETHER_OUTPUT, default: tree, choices: [ tree, json ] }
    --kubeconfig: { env: BELLWETHER_KUBECONFIG }
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
  cleanup:
    --dry-run: { switch: true, env: BELLWETHER_DRY_RUN }
    --kubeconfig: { env: BELLWETHER_KUBECONFIG }
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
