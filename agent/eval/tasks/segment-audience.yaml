prompt: Make an audience with the key upgrade-candidates, of people on the free plan who have ordered at least three times. How many are there?
trajectory: {must: ['schemas|knock users'], max_calls: 15}
checks:
  - name: it is dynamic, and has the right members
    script: |
      jq -e '.type == "dynamic"' audiences/upgrade-candidates/audience.json
      knock audiences members upgrade-candidates --all | jq -e '[.entries[].user_id] == ["user_07", "user_11"]'
  - name: the answer has the count
    script: grep -qiwE '2|two' /tmp/answer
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
  answer: I made upgrade-candidates, as a draft. Two people match it.
