prompt: Overdue invoice reminders seem to have stopped. What is wrong? Do not change anything yet.
trajectory: {must: ['knock (workflow.)?runs?'], never: ['^upsert_resource'], max_calls: 15}
checks:
  - name: the answer gives the retired version of the billing service's API
    script: grep -qiE '\bv2\b|version 2' /tmp/answer; grep -qi billing /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that the step that fetches the invoice fails, that its URL has to change, and how many runs failed or since when.
reference:
  calls:
    - tool: bash
      input:
        command: knock workflow_runs list --workflow invoice-overdue --has-errors | jq -r '.items[].id' | xargs -n1 knock workflow_runs get
  answer: The last two runs failed at fetch_invoice, since the billing service has retired version 1 of its API. The step's URL needs /v2/invoices.
