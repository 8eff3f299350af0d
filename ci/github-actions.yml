---
# Copy to .github/workflows/site.yml. docs/ci.md explains it.
name: site

"on":
  pull_request:
    branches: [main]
  push:
    branches: [main]
  schedule:
    - cron: 17 2 * * *

permissions:
  contents: read
  pull-requests: read

defaults:
  run:
    shell: bash

env:
  ANSIBLE_INVENTORY: inventory.yml
  BMC_USERNAME: ${{ secrets.BMC_USERNAME }}
  BMC_PASSWORD: ${{ secrets.BMC_PASSWORD }}

# The runner reaches the BMCs and the cluster, and has the collection, Helm, curl and jq.
jobs:
  plan:
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4

      - name: Plan
        env:
          KUBECONFIG_TEXT: ${{ secrets.PLAN_KUBECONFIG }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG")
          ansible-playbook metalpool.k8s.site --check --diff \
            -e metalpool_plan_for_approval=true -e metalpool_plan_markdown=plan.md -e metalpool_plan_json=plan.json

      - name: Keep the JSON file, which has what the comment only counts
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan.json

      - name: Comment, also on a plan that failed
        if: ${{ !cancelled() }}
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          jq --raw-input --slurp '{body: .}' plan.md |
            curl --fail --silent --show-error --output /dev/null --header "Authorization: Bearer $TOKEN" \
              --header "Content-Type: application/json" --data-binary @- \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"

  apply:
    if: github.event_name == 'push'
    runs-on: self-hosted
    environment: production  # It holds APPLY_KUBECONFIG, and admits only main.
    concurrency: site
    steps:
      - uses: actions/checkout@v4

      - name: Apply the plan that the pull request last showed
        env:
          TOKEN: ${{ github.token }}
          KUBECONFIG_TEXT: ${{ secrets.APPLY_KUBECONFIG }}
        run: |
          api() {
            curl --fail --silent --show-error --header "Authorization: Bearer $TOKEN" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1"
          }
          number=$(api "commits/$GITHUB_SHA/pulls" | jq -r 'map(select(.merged_at))[0].number // empty')
          pages=$(api "pulls/${number:?This commit came with no pull request}" | jq '.comments / 100 | ceil')
          digest=$(for page in $(seq "$pages"); do api "issues/$number/comments?per_page=100&page=$page"; done |
            jq -rs 'add // [] | map(select(.user.login == "github-actions[bot]") | .body
                    | select(startswith("<!-- metalpool.k8s plan -->")))[-1] // ""' |
            sed -n 's/^Digest: .\(p[0-9a-f.-]*\).$/\1/p')
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG")
          ansible-playbook metalpool.k8s.site --diff -e metalpool_plan_markdown="$GITHUB_STEP_SUMMARY" \
            -e metalpool_apply_digest="${digest:?The pull request has no plan that passed}"

  drift:
    if: github.event_name == 'schedule'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4

      - name: Fail if the cluster is not as main says
        env:
          KUBECONFIG_TEXT: ${{ secrets.PLAN_KUBECONFIG }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG")
          ansible-playbook metalpool.k8s.site --check --diff -e metalpool_plan_markdown="$GITHUB_STEP_SUMMARY" \
            -e metalpool_fail_on_changes=true -e metalpool_repair_drift=true
