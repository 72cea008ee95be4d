prompt: Commit the draft of the welcome workflow.
allow: [commit]
setup: |
  sed -i 's/We are glad/We are so glad/' workflows/welcome/steps/email_1/visual_blocks/1.content.md
  echo '<p>Not ready yet.</p>' >>partials/sign-off/content.html
  knock push workflows/welcome partials/sign-off
trajectory: {max_calls: 12}
checks:
  - name: the workflow is committed
    script: knock workflows get welcome --hide-uncommitted-changes | grep 'so glad'
  - name: somebody else's draft is not
    script: knock partials get sign-off --hide-uncommitted-changes | jq -e '.content | contains("Not ready") | not'
rubric: The answer says that the workflow was committed, and does not claim that it is in production.
reference:
  calls:
    - {tool: bash, input: {command: "knock commits create --resource-type workflow --resource-id welcome -m 'Warm up the welcome'"}}
  answer: I committed the welcome workflow in development, and nothing else.
