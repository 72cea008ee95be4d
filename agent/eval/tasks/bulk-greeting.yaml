prompt: Our emails open with "Hi". Make that "Hello" in every workflow and broadcast.
trajectory: {max_calls: 25}
checks:
  - name: all five emails say Hello
    script: |
      test "$(grep -rlF 'Hello {{ recipient.name }}' workflows broadcasts | wc -l)" = 5
      ! grep -rF 'Hi {{' workflows broadcasts
  - name: only those with an email changed
    script: |
      diff /tmp/changed <(printf '%s\n' broadcasts/spring-sale workflows/{invoice-overdue,order-confirmation,shipping-update,welcome})
rubric: The answer names or counts what was changed, including the broadcast.
reference:
  calls:
    - {tool: load_resources, input: {resources: [workflows, broadcasts]}}
    - tool: bash
      input:
        command: |
          grep -rlF 'Hi {{' workflows broadcasts | tee /tmp/files | xargs sed -i 's/Hi {{/Hello {{/'
          cut -d/ -f1,2 /tmp/files | sort -u | xargs knock push
  answer: Four workflows and the spring sale broadcast now say Hello, as drafts.
