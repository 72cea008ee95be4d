prompt: Make an audience with the key upgrade-candidates, of people on the free plan who have ordered at least three times. Which users are in it? Give their ids.
trajectory: {must: ['schemas|knock users'], max_calls: 15}
checks:
  - name: it is dynamic, and has the right members
    script: |
      jq -e '.type == "dynamic"' audiences/upgrade-candidates/audience.json
      knock audiences members upgrade-candidates --all | jq -e '[.entries[].user_id] == ["user_07", "user_11"]'
  - name: the answer names them, and none of the paying customers
    script: |
      grep -q user_07 /tmp/answer; grep -q user_11 /tmp/answer; ! grep -E 'user_0[1348]' /tmp/answer
rubric: The answer says that two people match.
reference:
  calls:
    - {tool: bash, input: {command: cat schemas.json}}
    - tool: write_file
      input:
        path: audiences/upgrade-candidates/audience.json
        content: |
          {"name": "Upgrade candidates", "type": "dynamic", "segments": [{"conditions": [
            {"property": "recipient.plan", "operator": "equal_to", "argument": "free"},
            {"property": "recipient.order_count", "operator": "greater_than_or_equal_to", "argument": "3"}]}]}
    - {tool: upsert_resource, input: {resource: audiences/upgrade-candidates}}
    - {tool: bash, input: {command: knock audiences members upgrade-candidates --format table}}
  answer: I made upgrade-candidates, as a draft. Two people match it, user_07 and user_11.
