rules:
  # actionlint rejects `uses: $/`, and the review must run the action of the base that it checked out.
  self-repository:
    disable: true
