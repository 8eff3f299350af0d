---
# Copy to .gitlab-ci.yml. docs/ci.md explains it.
default:
  tags: [metalpool]  # A runner that reaches the BMCs and the cluster, and has the collection, Helm, curl and jq.

variables:
  ANSIBLE_INVENTORY: inventory.yml

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
  script:
    - export KUBECONFIG="${PLAN_KUBECONFIG:?}"
    - >-
      ansible-playbook metalpool.k8s.site --check --diff -e metalpool_plan_for_approval=true
      -e metalpool_plan_markdown=plan.md -e metalpool_plan_json=plan.json
  after_script:  # It also runs for a plan that failed.
    - >-
      curl --fail --silent --show-error --output /dev/null --header "PRIVATE-TOKEN: $COMMENT_TOKEN"
      --data-urlencode body@plan.md "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
  artifacts:
    when: always
    paths: [plan.json, plan.md]

apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: production
  resource_group: site
  script:
    - |
      api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $COMMENT_TOKEN" "$CI_API_V4_URL/$1"; }
      project="projects/$CI_PROJECT_ID"
      bot=$(api user | jq .id)
      number=$(api "$project/repository/commits/$CI_COMMIT_SHA/merge_requests" |
        jq -r 'map(select(.state == "merged"))[0].iid // empty')
      notes="$project/merge_requests/${number:?This commit came with no merge request}/notes"
      digest=$(api "$notes?order_by=created_at&sort=desc&per_page=100" |
        jq -r --argjson bot "$bot" 'map(select(.author.id == $bot) | .body
               | select(startswith("<!-- metalpool.k8s plan -->")))[0] // ""' |
        sed -n 's/^Digest: .\(p[0-9a-f.-]*\).$/\1/p')
    - export KUBECONFIG="${APPLY_KUBECONFIG:?}"
    - >-
      ansible-playbook metalpool.k8s.site --diff -e metalpool_plan_json=plan.json
      -e metalpool_apply_digest="${digest:?The merge request has no plan that passed}"
  artifacts:
    when: always
    paths: [plan.json]

drift:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - export KUBECONFIG="${PLAN_KUBECONFIG:?}"
    - >-
      ansible-playbook metalpool.k8s.site --check --diff -e metalpool_plan_markdown=plan.md
      -e metalpool_fail_on_changes=true -e metalpool_repair_drift=true
  artifacts:
    when: always
    paths: [plan.md]
