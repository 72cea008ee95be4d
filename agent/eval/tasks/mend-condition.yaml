prompt: Pro and business customers should get the shipping update by text, and everybody else by email. Since last week's edit they all get the email. Mend it.
setup: |
  f=workflows/shipping-update/workflow.json
  jq '.steps[2].branches[0].conditions.all = [("pro", "business") | {variable: "recipient.tier", operator: "equal_to", argument: .}]' $f >/tmp/w && mv /tmp/w $f
  knock push --commit workflows/shipping-update
trajectory: {max_calls: 20}
checks:
  - name: both paying plans get the text, and the free one the email
    script: |
      trigger shipping-update user_01,user_03,user_07 '{"order_id": "GS-9", "tracking_url": "https://track.example.com/9"}'
      knock clock advance 15m
      sent | jq -es 'map(select(.type != "in_app_feed") | [.recipient, .type]) == [["user_01", "sms"], ["user_03", "sms"], ["user_07", "email"]]'
rubric: The answer gives both causes, a property that users do not have and conditions that could not all hold.
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/shipping-update]}}
    - tool: bash
      input:
        command: |
          f=workflows/shipping-update/workflow.json
          jq '.steps[2].branches[0].conditions |= {any: (.all | map(.variable = "recipient.plan"))}' $f >/tmp/w && mv /tmp/w $f
    - {tool: upsert_resource, input: {resource: workflows/shipping-update}}
  answer: The branch read recipient.tier, which users do not have, and wanted both plans at once. The draft now takes either plan.
