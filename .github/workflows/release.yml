# docs/development/releasing.md names the variables and secrets that this takes.
name: Release

on:
  workflow_dispatch:
    inputs:
      again:
        description: Publish the tags of the chosen commit again, and make no new version
        type: boolean
        default: false

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    if: github.ref == 'refs/heads/main' || inputs.again
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: release
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY_HOST }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - run: npm ci
      - run: >-
          npm run release --
          --registry="$REGISTRY" --key=env://COSIGN_KEY
          --source="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --remote=origin --github ${AGAIN:+--again}
        env:
          REGISTRY: ${{ vars.REGISTRY_HOST }}/${{ vars.REGISTRY_PATH }}
          AGAIN: ${{ inputs.again || '' }}
          COSIGN_KEY: ${{ secrets.COSIGN_KEY }}
          COSIGN_PASSWORD: ${{ secrets.COSIGN_PASSWORD }}
          GH_TOKEN: ${{ github.token }}
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions[bot]
          GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
