# Reviews each pull request's edit. Copy this to .github/workflows/, and set ONTOLOGY.
name: Check the ontology

on:
  pull_request:
    paths: ["src/ontology/**", "src/patterns/**"]

env:
  ONTOLOGY: src/ontology/NAME-edit.owl
  # What pip is to install: a wheel, or git+URL of your copy of owlembed.
  OWLEMBED: ${{ vars.OWLEMBED_PACKAGE }}

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # This checks out the pull request merged into its target, so HEAD^ is the target.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install owlembed
        run: |
          pip install torch --index-url https://download.pytorch.org/whl/cpu
          pip install "${OWLEMBED:?set the repository variable OWLEMBED_PACKAGE}"
      - name: Check the edit
        shell: bash
        run: owlembed check "$ONTOLOGY" --base 'git:HEAD^' --markdown | tee check.md >> "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot comment. Its report is in the run's summary.
      - name: Comment on the pull request
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s check.md ]; then
            gh pr comment "$NUMBER" --body-file check.md --edit-last --create-if-none
          fi
