prompt: |
  Our shop sometimes triggers the order confirmation several times for one order. Stop the repeats that come within an hour,
  without delaying the first, and without losing a customer's other orders.
trajectory: {max_calls: 20}
checks:
  - name: a repeat is dropped, and another order or a later trigger is not
    script: |
      order() { trigger order-confirmation user_01 "{\"order_id\": \"$1\", \"order_url\": \"https://shop.example.com\", \"total\": \"\$5\"}"; }
      order A; sent | jq -es 'length == 2'
      knock clock advance 50m; order A; order B; knock clock advance 3h; order A
      sent | jq -es 'length == 6 and map(.subject | values | .[-1:]) == ["A", "B", "A"]'
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/order-confirmation]}}
    - tool: bash
      input:
        command: |
          f=workflows/order-confirmation/workflow.json
          jq '.steps |= [{ref: "once", type: "throttle", settings: {throttle_key: "order_id", throttle_window: {unit: "hours", value: 1}}}] + .' $f >/tmp/w && mv /tmp/w $f
    - {tool: upsert_resource, input: {resource: workflows/order-confirmation}}
  answer: The draft now lets one trigger through for each order in an hour.
