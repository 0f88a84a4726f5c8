# The assistant's configuration. Apply it after the import, with: syncanix apply catalog.yaml
syncanix: 2

settings:
  allowedOrigins: ['${GITEA_URL}']
  identity:
    jwksUrl: ${GITEA_URL}/login/oauth/keys
    issuer: ${GITEA_URL}
    audience: ${GITEA_CLIENT_ID}
  assistant:
    name: Gitea assistant
    greeting: I can work on issues, branches and pull requests for you, once you are signed in.
    suggestions: [List my issues, List the branches, Create an issue]
    instructions: >-
      You work in Gitea, as the signed-in user. The context has their username, and the owner, repo and issue index
      of the page that they are on. Look up the IDs of labels, milestones and comments before you use them.
      If signedIn is false, ask the visitor to sign in to Gitea, reopen this chat and authorize the assistant.

apis:
  gitea:
    rule: { signedIn: true }

# Only what differs from the import. Deletes start disabled, and all but these two stay so.
tools:
  gitea_issue_delete_comment:
    enabled: true
  gitea_repo_delete_branch:
    enabled: true
    confirm: Delete the branch {{branch}} of {{owner}}/{{repo}}?

  # These can hand a private repository to someone else.
  gitea_repo_transfer: { enabled: false }
  gitea_repo_add_collaborator: { enabled: false }
  gitea_repo_add_push_mirror: { enabled: false }

  # Gitea's summaries lack the words that its users say.
  gitea_issue_edit_issue:
    description: Edit, close or reopen an issue. Its state is "open" or "closed".
  gitea_repo_create_pull_request:
    title: Open a pull request

  # Gitea's records are large, and the model needs few of their fields.
  gitea_issue_search_issues:
    output: ['[].repository.full_name', '[].number', '[].title', '[].state', '[].html_url']
    errorOutput: &errorFields [message]
  gitea_issue_list_issues:
    output: ['[].number', '[].title', '[].state', '[].labels[].name', '[].assignees[].login', '[].html_url']
    errorOutput: *errorFields
  gitea_repo_list_branches:
    output: ['[].name', '[].protected', '[].commit.message']
    errorOutput: *errorFields

  # Tools of our own, so that the most common requests need no long form in command mode.
  list_my_issues:
    kind: http
    description: List the open issues that are assigned to the user, in all repositories.
    permission: read
    rule: { signedIn: true }
    request: { method: GET, url: '/api/v1/repos/issues/search?assigned=true&type=issues' }
    output: ['[].number', '[].title', '[].html_url']
    errorOutput: *errorFields
  close_issue:
    kind: http
    title: Close an issue
    description: Close an issue.
    permission: write
    rule: { signedIn: true }
    parameters:
      - { name: owner, required: true }
      - { name: repo, required: true }
      - { name: index, type: integer, required: true }
    request: { method: PATCH, url: '/api/v1/repos/{owner}/{repo}/issues/{index}', body: { state: closed } }
    preview:
      tool: gitea_issue_get_issue
      args: { owner: '{{owner}}', repo: '{{repo}}', index: '{{index}}' }
    output: [number, title, state]
    errorOutput: *errorFields
