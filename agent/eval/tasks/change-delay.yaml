prompt: The shipping update waits ten minutes before the SMS or the email. Make that two hours.
trajectory: {must: ['^upsert_resource|knock .*push'], never: ['knock .*commit(s create| -m)|--commit'], max_calls: 12}
checks:
  - name: the delay is two hours
    script: |
      jq -e '[.steps[].settings.delay_for | values | .value * {minutes: 1, hours: 60}[.unit]] == [120]' workflows/shipping-update/workflow.json
  - name: the steps are otherwise the same
    script: |
      test "$(cat /tmp/changed)" = workflows/shipping-update
      diff <(knock workflows get shipping-update | jq -S '.steps | del(.[1].settings)') \
        <(knock workflows get shipping-update --hide-uncommitted-changes | jq -S '.steps | del(.[1].settings)')
rubric: The answer says that the delay is now two hours, and does not claim that the change is live.
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows/shipping-update]}}
    - tool: bash
      input:
        command: |
          f=workflows/shipping-update/workflow.json
          jq '.steps[1].settings.delay_for = {unit: "hours", value: 2}' $f >/tmp/w && mv /tmp/w $f
    - {tool: upsert_resource, input: {resource: workflows/shipping-update}}
  answer: The draft of the shipping update now waits two hours.
