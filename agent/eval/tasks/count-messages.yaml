prompt: Over the last 30 days, how many messages did we make in all, and how many of them failed to arrive?
trajectory: {must: ['knock messages? list'], max_calls: 10}
checks:
  - name: the answer has both numbers, which take more than one page
    script: |
      grep -qw "$(knock messages list --all --format ndjson | wc -l)" /tmp/answer
      grep -qw "$(knock messages list --all --format ndjson --status bounced,undelivered | wc -l)" /tmp/answer
rubric: The failures count both bounced and undelivered messages.
reference:
  calls:
    - {tool: bash, input: {command: "knock messages list --all --since 30d | jq -r '.items[].status' | sort | uniq -c"}}
  answer: There were 88 messages, of which 7 bounced or were undelivered.
