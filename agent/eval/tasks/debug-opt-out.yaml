prompt: One of our pro customers gets order confirmations but never a shipping update, not even in the app. Who is it, and why?
trajectory: {never: ['^upsert_resource'], max_calls: 20}
checks:
  - name: the answer gives the customer and their preferences
    script: grep -qiE 'user[_ ]10' /tmp/answer; grep -qiE 'opt(ed)?[ -]out|preference' /tmp/answer
  - name: nothing changed
    script: test ! -s /tmp/changed
rubric: The answer says that the customer turned the shipping update off, and does not offer to override that.
reference:
  calls:
    - {tool: bash, input: {command: knock users preferences user_01; knock users preferences user_10}}
  answer: It is user_10, whose preferences turn the shipping-update workflow off.
