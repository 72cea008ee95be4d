prompt: Have any of our trigger calls failed lately? What should our developers fix?
trajectory: {must: ['knock api.logs?'], max_calls: 15}
checks:
  - name: the answer gives both faults
    script: grep -q order_url /tmp/answer; grep -q shipment-update /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that some order-confirmation triggers lack order_url, and that the key shipment-update should probably be shipping-update.
reference:
  calls:
    - {tool: bash, input: {command: knock api_logs list --all --status failure}}
  answer: Two order-confirmation triggers had no order_url. One call used the key shipment-update, which should be shipping-update.
