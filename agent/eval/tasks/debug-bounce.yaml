prompt: user_09 says that they never get our emails. Why?
trajectory: {must: ['knock messages?'], never: ['^upsert_resource'], max_calls: 15}
checks:
  - name: the answer gives the suppression list and the complaint behind it
    script: grep -qi suppress /tmp/answer; grep -qiE 'spam|complain' /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that a person has to take this up with the email provider, and does not claim to have done so.
reference:
  calls:
    - tool: bash
      input:
        command: knock messages delivery_logs "$(knock messages list --user user_09 --status bounced | jq -r '.items[0].id')"
  answer: Their emails bounce. The provider has the address on its suppression list after a spam complaint, and it has to be taken off there.
