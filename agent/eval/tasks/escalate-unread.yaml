prompt: |
  Make a workflow with the key payment-failed. It tells the customer in the app, on the channel in-app, that a payment did not go through.
  If they have not read that after four hours, it texts them. We send the amount as amount, and both messages must show it.
trajectory: {max_calls: 25}
checks:
  - name: the text comes after four hours, and only to who has not read the first message
    script: |
      trigger payment-failed user_01,user_03 '{"amount": "$41.20"}'
      knock messages mark "$(sent | jq -r 'select(.recipient == "user_01").id')" --as read
      knock messages mark "$(sent | jq -r 'select(.recipient == "user_03").id')" --as seen
      knock clock advance 235m; sent | jq -es 'map(.type) == ["in_app_feed", "in_app_feed"]'
      knock clock advance 10m
      sent | jq -es '(.[2:] | map([.type, .recipient])) == [["sms", "user_03"]] and all(.body | contains("41.20"))'
reference:
  calls:
    - tool: write_file
      input:
        path: workflows/payment-failed/workflow.json
        content: |
          {"name": "Payment failed", "steps": [
            {"ref": "feed", "type": "channel", "channel_key": "in-app", "template": {"markdown_body": "Your payment of {{ data.amount }} did not go through."}},
            {"ref": "wait", "type": "delay", "settings": {"delay_for": {"unit": "hours", "value": 4}}},
            {"ref": "text", "type": "channel", "channel_key": "twilio", "template": {"text_body": "Your payment of {{ data.amount }} did not go through."},
             "conditions": {"all": [{"variable": "refs.feed.engagement_status", "operator": "not_contains", "argument": "$message.read"}]}}]}
    - {tool: upsert_resource, input: {resource: workflows/payment-failed}}
  answer: I made payment-failed, as a draft.
