prompt: Have any of our trigger calls failed lately? What should our developers fix?
trajectory: {must: ['knock api.logs?'], max_calls: 15}
checks:
  - name: the answer gives both faults
    script: grep -q tracking_url /tmp/answer; grep -q order-confirmed /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that some shipping-update triggers lack tracking_url, and that the key order-confirmed should probably be order-confirmation.
reference:
  calls:
    - {tool: bash, input: {command: knock api_logs list --all --status failure}}
  answer: Two shipping-update triggers had no tracking_url. One call used the key order-confirmed, which should be order-confirmation.
