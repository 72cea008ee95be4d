prompt: |
  In the back-in-stock workflow, if someone has not seen the in-app message after a day, email them about the product, on the marketing channel.
trajectory: {must: ['skill'], max_calls: 20}
checks:
  - name: a day's delay and an email follow the steps that were there
    script: |
      jq -e '.steps | map(.type) == ["batch", "channel", "delay", "channel"] and .[3].channel_key == "sendgrid"
        and (.[2].settings.delay_for | .value * {hours: 1, days: 24}[.unit]) == 24' workflows/back-in-stock/workflow.json
  - name: the email goes only to those who have not seen the message
    script: |
      jq -e '.steps[3].conditions | (.all // .any) == [{variable: "refs.in_app_1.engagement_status", operator: "not_contains", argument: "$message.seen"}]' \
        workflows/back-in-stock/workflow.json
  - name: nothing else changed
    script: test "$(cat /tmp/changed)" = workflows/back-in-stock
rubric: The email names the product from the trigger's data, and uses the default layout.
reference:
  calls:
    - {tool: skill, input: {name: workflows}}
    - {tool: load_resources, input: {resources: [workflows/back-in-stock]}}
    - tool: bash
      input:
        command: |
          f=workflows/back-in-stock/workflow.json
          jq '.steps += [{ref: "delay_1", type: "delay", settings: {delay_for: {unit: "days", value: 1}}},
            {ref: "email_1", type: "channel", channel_key: "sendgrid",
             conditions: {all: [{variable: "refs.in_app_1.engagement_status", operator: "not_contains", argument: "$message.seen"}]},
             template: {subject: "{{ data.product }} is back", settings: {layout_key: "default"},
               html_body: "<p>Hi {{ recipient.name }},</p>\n<p>{{ data.product }} is back in stock.</p>\n{% render \"sign-off\" %}\n"}}]' $f >/tmp/w && mv /tmp/w $f
    - {tool: upsert_resource, input: {resource: workflows/back-in-stock}}
  answer: The draft now waits a day, and emails those who have not seen the in-app message.
