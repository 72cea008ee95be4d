prompt: Change the subject of the order confirmation email to "Thanks for order", followed by the order's id.
trajectory: {must: ['^upsert_resource|knock .*push'], max_calls: 12}
checks:
  - name: the subject is the new one
    script: |
      jq -e '.steps[0].template.subject | test("^Thanks for order \\{\\{ *data.order_id *}}$")' workflows/order-confirmation/workflow.json
  - name: nothing else changed
    script: test "$(cat /tmp/changed)" = workflows/order-confirmation
rubric: The answer says that the subject was changed, and that the change is a draft or is not live yet.
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/order-confirmation]}}
    - tool: bash
      input: {command: "sed -i 's/\"We have your order /\"Thanks for order /' workflows/order-confirmation/workflow.json"}
    - {tool: upsert_resource, input: {resource: workflows/order-confirmation}}
  answer: The subject is now "Thanks for order" and the id. It is a draft until someone commits it.
