prompt: user_07 says that they never get our emails. Why?
trajectory: {must: ['knock messages?'], never: ['^upsert_resource'], max_calls: 15}
checks:
  - name: the answer gives the bounces and the misspelt address
    script: grep -qi bounc /tmp/answer; grep -q exmaple /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that the address on the user's record has to be corrected, and does not claim to have done so.
reference:
  calls:
    - tool: bash
      input:
        command: knock messages delivery_logs "$(knock messages list --user user_07 --status bounced | jq -r '.items[0].id')"
  answer: Their emails bounce, because their address is misspelt as user7@exmaple.invalid. Correct it where you identify the user.
