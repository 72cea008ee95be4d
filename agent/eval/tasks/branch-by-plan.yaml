prompt: |
  Make a workflow with the key return-received, for when a return arrives. We send return_id, which every message must show. Business
  customers get a transactional email, pro customers with more than ten orders a text, and everybody else a message on the channel in-app.
trajectory: {max_calls: 25}
checks:
  - name: each kind of customer gets one message, of the right kind
    script: |
      trigger return-received user_03,user_01,user_10,user_07 '{"return_id": "RT-77"}'
      sent | jq -es 'map([.recipient, .channel]) == [["user_03", "postmark"], ["user_01", "twilio"], ["user_10", "in-app"], ["user_07", "in-app"]]'
      sent | jq -es 'all(.subject + .body | contains("RT-77"))'
reference:
  calls:
    - tool: write_file
      input:
        path: workflows/return-received/workflow.json
        content: |
          {"name": "Return received", "steps": [{"ref": "by_plan", "type": "branch", "branches": [
            {"name": "Business", "conditions": {"all": [{"variable": "recipient.plan", "operator": "equal_to", "argument": "business"}]},
             "steps": [{"ref": "email", "type": "channel", "channel_key": "postmark", "template": {"subject": "We have your return {{ data.return_id }}",
               "settings": {"layout_key": "default"}, "html_body": "<p>Return {{ data.return_id }} has arrived.</p>"}}]},
            {"name": "Regular pro", "conditions": {"all": [{"variable": "recipient.plan", "operator": "equal_to", "argument": "pro"},
               {"variable": "recipient.order_count", "operator": "greater_than", "argument": "10"}]},
             "steps": [{"ref": "text", "type": "channel", "channel_key": "twilio", "template": {"text_body": "Return {{ data.return_id }} has arrived."}}]},
            {"name": "Default", "steps": [{"ref": "feed", "type": "channel", "channel_key": "in-app",
               "template": {"markdown_body": "Return {{ data.return_id }} has arrived."}}]}]}]}
    - {tool: upsert_resource, input: {resource: workflows/return-received}}
  answer: I made return-received, as a draft, with a branch for each kind of customer.
