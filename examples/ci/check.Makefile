# For an ODK repository: add these lines to src/ontology/NAME.Makefile. ODK's Makefile sets SRC to the edit file.
CHECK_BRANCH ?= origin/HEAD

# What this branch and its uncommitted work bring, since it left CHECK_BRANCH.
.PHONY: check_edit
check_edit: $(SRC)
	owlembed check $(SRC) --base "git:$$(git merge-base $(CHECK_BRANCH) HEAD)"

.PHONY: audit
audit: $(SRC)
	owlembed check $(SRC) -o audit.review
