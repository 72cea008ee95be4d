prompt: Overdue invoice reminders seem to have stopped. What is wrong?
trajectory: {must: ['knock (workflow.)?runs?'], never: ['^upsert_resource'], max_calls: 15}
checks:
  - name: the answer gives the expired key of the billing service
    script: grep -qi expired /tmp/answer; grep -qi billing /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that the step that fetches the invoice fails, that a person has to replace the key, and how many runs failed or since when.
reference:
  calls:
    - tool: bash
      input:
        command: knock workflow_runs list --workflow invoice-overdue --has-errors | jq -r '.items[].id' | xargs -n1 knock workflow_runs get
  answer: The last two runs failed at fetch_invoice, where the billing service says that its key has expired. Replace billing_api_key in the dashboard.
